// A stand-in for the little of SwiftUI that the manual's examples use, by which the tests type-check them on Linux.
// It is compiled without its bodies, so nothing here ever runs.

import CoreData

@MainActor @preconcurrency public protocol View {
    associatedtype Body: View
    var body: Body { get }
}

extension Never: View {
    public var body: Never { fatalError() }
}

public struct Animation: Sendable {}

public struct Text: View {
    public init(_ content: String) {}
    public var body: Never { fatalError() }
}

public struct List<Content: View>: View {
    public init<Data: RandomAccessCollection>(_ data: Data, rowContent: @escaping (Data.Element) -> Content)
    where Data.Element: Identifiable {}
    public var body: Never { fatalError() }
}

public struct FetchedResults<Result: NSFetchRequestResult>: RandomAccessCollection {
    public var startIndex: Int { fatalError() }
    public var endIndex: Int { fatalError() }
    public subscript(position: Int) -> Result { fatalError() }
}

@MainActor @propertyWrapper public struct FetchRequest<Result: NSFetchRequestResult> {
    public init(fetchRequest: NSFetchRequest<Result>, animation: Animation? = nil) {}
    public var wrappedValue: FetchedResults<Result> { fatalError() }
}

extension FetchRequest where Result: NSManagedObject {
    public init(sortDescriptors: [NSSortDescriptor], predicate: NSPredicate? = nil, animation: Animation? = nil) {}
}
