#if canImport(CoreData)
    import CoreData

    /// For generated code: the class of a root entity.
    ///
    /// The schema comes from the class, not from the store's model, so that an app can go on loading Xcode's compiled one.
    public protocol _CoreDataEntity: NSManagedObject, _RootEntity {
        /// The model that the class was generated from.
        static var _schema: _Schema { get }
    }

    extension _CoreDataEntity {
        /// For generated code: the primitive value, with a fault fired first.
        public func _primitive(_ key: String) -> Any? {
            guard has(key) else { return nil }
            return notifyingPrimitive(key)
        }

        /// For generated code: sets the primitive value, with change notifications.
        public func _setPrimitive(_ key: String, _ value: Any?) {
            guard has(key) else { return requestValidation() }
            // The raw value of a user's type can be wider than the attribute, and Core Data would cut it short.
            if let whole = value as? any BinaryInteger, let range = Self.attribute(named: key)?.type.integerRange,
                Int64(exactly: whole).map(range.contains) != true
            {
                return refuseAssignment("\(key) cannot hold \(whole)")
            }
            setNotifyingPrimitive(key, value)
        }

        /// For generated code: an attribute's stored value.
        public func _value(_ key: String) -> StoredValue {
            guard let attribute = Self.attribute(named: key) else {
                recordMismatch(key)
                return .null
            }
            return recordingFailure("read \(key)") { try Self._schema.storedValue(_primitive(key), of: attribute) }
                ?? .null
        }

        /// For generated code: a composite.
        public func _get<Value: AttributeValue>(_ key: String) -> Value {
            guard matches(key, Value._access) else { return Value._empty }
            return Value(storedValue: _value(key)) ?? Value._empty
        }

        /// For generated code: sets a composite.
        public func _set(_ key: String, _ value: some AttributeValue) {
            guard matches(key, type(of: value)._access) else { return requestValidation() }
            _setPrimitive(key, value.storedValue.coreDataValue)
        }

        /// For generated code: a required attribute with a `swiftType`; its default for a stored value that the type
        /// does not know, which fails a save.
        public func _getRaw<Value: RawRepresentable>(_ key: String, default fallback: Value.RawValue) -> Value {
            guard let stored = _primitive(key) else { return _defaultCase(fallback) }
            if let value = (stored as? Value.RawValue).flatMap(Value.init(rawValue:)) { return value }
            recordFailureOnce(ModelError.unknownRawValue(_value(key), of: key, type: Value.self).description)
            return _defaultCase(fallback)
        }

        /// For generated code: sets such an attribute. It never puts the default in place of what that stands in for.
        public func _setRaw<Value: RawRepresentable>(_ key: String, _ value: Value, default fallback: Value.RawValue)
        where Value.RawValue: Equatable {
            if value.rawValue == fallback, let stored = _primitive(key),
                (stored as? Value.RawValue).flatMap(Value.init(rawValue:)) == nil
            {
                return refuseAssignment("\(key) \(StoredValue.standInReason)")
            }
            _setPrimitive(key, value.rawValue)
        }

        /// For generated code: a transformable with a `swiftType`; nil where what is stored does not decode.
        public func _getCodable<Value: Decodable>(_ key: String) -> Value? {
            guard matches(key, _Access(.codable, of: Value.self)) else { return nil }
            do {
                return try TransformableCoding.decode(Value.self, from: _value(key))
            } catch {
                // It stays stored, and the setter protects it, so there is no need to fail a save.
                logProblem("\(Self.self): cannot read \(key): \(error)")
                return nil
            }
        }

        /// For generated code: sets a transformable with a `swiftType`. It never erases a value that does not decode.
        public func _setCodable<Value: Encodable>(_ key: String, _ value: Value?) {
            guard matches(key, _Access(.codable, of: Value.self)) else { return requestValidation() }
            let old = _value(key)
            if let failure = TransformableCoding.decodingFailure(of: old, as: Value.self) {
                return refuseAssignment("cannot set \(key): \(failure.reason)")
            }
            let stored: StoredValue? = recordingFailure("set \(key)") {
                try TransformableCoding.encode(value, replacing: old)
            }
            guard let stored else { return requestValidation() }
            _setPrimitive(key, stored.coreDataValue)
        }

        /// For generated code: a fetched property, which is empty where the fetch fails.
        public func _fetched<Member: _CoreDataEntity>(_ request: EntityRequest<Member>) -> [Member] {
            recordingFailure("fetch \(Member.self) for a fetched property") { try managedObjectContext?.fetch(request) }
                ?? []
        }

        /// For generated code: the object with these values in a unique key.
        @_spi(Generated)
        public static func _find(_ key: KeyValuePairs<String, _Argument>, in context: NSManagedObjectContext) throws
            -> Self?
        {
            let terms: [Condition] = key.flatMap { (name: String, argument: _Argument) in
                argument.constants.map { .compare(.path(PropertyPath([name])), .equal, .constant($0), []) }
            }
            return try context.first(all().filter(Filter(.and(terms))))
        }

        static func resolvedEntity() throws(ModelError) -> ResolvedEntity {
            let name = try _schema.model.get().description.name
            guard let entity = _schema.entity(for: self) else {
                throw ModelError("\(self) is not a class of the model \(name)")
            }
            return entity
        }

        private static func attribute(named key: String) -> ResolvedAttribute? {
            _schema.entity(for: self)?.property(named: key) as? ResolvedAttribute
        }

        /// Whether the model that Core Data has loaded knows the key. It would raise an exception for any other.
        private func has(_ key: String) -> Bool {
            // The cast keeps Core Data's dictionary from being copied into a Swift one at each read.
            if (entity.propertiesByName as NSDictionary).object(forKey: key) != nil { return true }
            recordMismatch(key)
            return false
        }

        /// Whether the schema holds the key as what the accessor takes it for.
        private func matches(_ key: String, _ access: _Access) -> Bool {
            if let property = Self._schema.entity(for: Self.self)?.property(named: key),
                access.fits(_Access(property, schema: Self._schema), storedAs: (property as? ResolvedAttribute)?.type)
            {
                return true
            }
            recordMismatch(key)
            return false
        }

        private func refuseAssignment(_ message: String) {
            recordFailure(message)
            requestValidation()
        }

        private func recordMismatch(_ key: String) {
            recordFailure("\(key) does not match the model, and is ignored; regenerate the classes")
        }
    }

    extension NSManagedObject {
        func notifyingPrimitive(_ key: String) -> Any? {
            willAccessValue(forKey: key)
            defer { didAccessValue(forKey: key) }
            return primitiveValue(forKey: key)
        }

        func setNotifyingPrimitive(_ key: String, _ value: Any?) {
            willChangeValue(forKey: key)
            setPrimitiveValue(value, forKey: key)
            didChangeValue(forKey: key)
        }
    }

    extension NSEntityDescription {
        /// The schema that its class was generated from; nil for a class that modelgen did not generate.
        var generatedSchema: _Schema? {
            (NSClassFromString(managedObjectClassName) as? any _CoreDataEntity.Type)?._schema
        }
    }
#endif
