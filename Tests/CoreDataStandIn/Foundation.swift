// A stand-in for Apple's Core Data, by which the tests type-check code for it on Linux. It declares the documented
// signatures that the project uses and nothing else. It is compiled without its bodies, so nothing here ever runs.
//
// This file holds the classes that are Objective-C's on Apple's platforms. They shadow those of Foundation.

@_exported import Foundation

public struct Selector: Sendable {}

// swift-format-ignore: AlwaysUseLowerCamelCase
public func NSSelectorFromString(_ name: String) -> Selector { fatalError() }

@objc open class NSObject: Hashable {
    @objc public init() {}
    @objc open var description: String { fatalError() }
    @objc open var debugDescription: String { fatalError() }
    @objc open var hash: Int { fatalError() }
    @objc open var superclass: AnyClass? { fatalError() }
    @objc(class) open func objectClass() -> AnyClass { fatalError() }
    @objc(self) open func objectItself() -> AnyObject { fatalError() }
    @objc open func copy() -> Any { fatalError() }
    @objc open func mutableCopy() -> Any { fatalError() }
    @objc(valueForKey:) open func value(forKey key: String) -> Any? { fatalError() }
    @objc open func setValue(_ value: Any?, forKey key: String) {}
    @objc(mutableSetValueForKey:) open func mutableSetValue(forKey key: String) -> NSMutableSet { fatalError() }
    @objc(mutableOrderedSetValueForKey:) open func mutableOrderedSetValue(forKey key: String) -> NSMutableOrderedSet {
        fatalError()
    }
    public func perform(_ aSelector: Selector!, with object1: Any!, with object2: Any!) -> Unmanaged<AnyObject>! {
        fatalError()
    }
    public static func == (lhs: NSObject, rhs: NSObject) -> Bool { fatalError() }
    public func hash(into hasher: inout Hasher) {}
}

@objc open class NSNull: NSObject {}

@objc open class NSNumber: NSObject {
    public init(value: Int64) { fatalError() }
    public init(value: Double) { fatalError() }
    public init(value: Bool) { fatalError() }
    open var intValue: Int { fatalError() }
    open var int16Value: Int16 { fatalError() }
    open var int32Value: Int32 { fatalError() }
    open var int64Value: Int64 { fatalError() }
    open var doubleValue: Double { fatalError() }
    open var floatValue: Float { fatalError() }
    open var boolValue: Bool { fatalError() }
    open var decimalValue: Decimal { fatalError() }
}

@objc open class NSDecimalNumber: NSNumber {
    public init(decimal: Decimal) { fatalError() }
}

@objc open class NSMutableDictionary: NSObject {
    open func object(forKey aKey: Any) -> Any? { fatalError() }
    open func removeObject(forKey aKey: Any) {}
}

@objc open class NSAttributedString: NSObject {}

@objc open class NSIndexSet: NSObject {}

@objc open class NSSet: NSObject, Sequence {
    public init(array: [Any]) { fatalError() }
    open var count: Int { fatalError() }
    open var allObjects: [Any] { fatalError() }
    public func makeIterator() -> AnyIterator<Any> { fatalError() }
}

@objc open class NSMutableSet: NSSet {
    open func addObjects(from array: [Any]) {}
}

@objc open class NSOrderedSet: NSObject, Sequence {
    public init(array: [Any]) { fatalError() }
    open var count: Int { fatalError() }
    open var array: [Any] { fatalError() }
    open var firstObject: Any? { fatalError() }
    open var lastObject: Any? { fatalError() }
    public func makeIterator() -> AnyIterator<Any> { fatalError() }
}

@objc open class NSMutableOrderedSet: NSOrderedSet {
    open func add(_ object: Any) {}
    open func addObjects(from array: [Any]) {}
    open func remove(_ object: Any) {}
    open func removeObjects(in array: [Any]) {}
    open func insert(_ object: Any, at idx: Int) {}
    open func insert(_ objects: [Any], at indexes: IndexSet) {}
    open func removeObject(at idx: Int) {}
    open func replaceObject(at idx: Int, with object: Any) {}
}

@objc open class NSPredicate: NSObject {
    public init(format predicateFormat: String, argumentArray arguments: [Any]?) { fatalError() }
}

@objc open class NSExpression: NSObject {
    public init(format expressionFormat: String, argumentArray arguments: [Any]) { fatalError() }
}

@objc open class NSSortDescriptor: NSObject {
    public init(key: String?, ascending: Bool) { fatalError() }
    public init(key: String?, ascending: Bool, selector: Selector?) { fatalError() }
    public init<Root, Value>(keyPath: KeyPath<Root, Value>, ascending: Bool) { fatalError() }
    open var key: String? { fatalError() }
}
