/// Reads one JSON object of a strict format: a key that is repeated, mistyped or never asked for is reported.
///
/// A faulty value reads as absent, so that one run finds every fault.
package final class JSONFields {
    /// Collects the faults of one file.
    package final class Log {
        package let file: String?
        package private(set) var diagnostics: [Diagnostic] = []

        package init(file: String?) {
            self.file = file
        }

        package func error(_ message: String, at location: JSONValue.Location) {
            diagnostics.append(.error(message, at: location.position(in: file)))
        }

        /// The value of the whole text, or nil where it is not JSON.
        package func parse(_ bytes: [UInt8]) -> JSONValue? {
            do {
                return try JSONParser.parse(bytes)
            } catch {
                self.error(error.message, at: error.location)
                return nil
            }
        }
    }

    /// What messages start with, such as `Order.buyer`.
    package var subject: String
    package let log: Log
    private let members: [JSONValue.Member]
    private let location: JSONValue.Location
    private var knownKeys: [String] = []
    private var missingKeys: [String] = []

    private init(members: [JSONValue.Member], location: JSONValue.Location, subject: String, log: Log) {
        self.members = members
        self.location = location
        self.subject = subject
        self.log = log
        knownKeys.reserveCapacity(32)
    }

    /// Lets `body` ask for every key that the object may have, then reports the others.
    package static func read<Result>(
        _ value: JSONValue, subject: String, log: Log, _ body: (JSONFields) -> Result?
    ) -> Result? {
        guard let members = value.members else {
            log.error("\(subject): expected an object, found \(value.summary)", at: value.location)
            return nil
        }
        let fields = JSONFields(members: members, location: value.location, subject: subject, log: log)
        defer { fields.reportKeys() }
        return body(fields)
    }

    package var origin: Origin { Origin(location.position(in: log.file)) }

    package func error(_ message: String, at value: JSONValue? = nil) {
        log.error("\(subject): \(message)", at: value?.location ?? location)
    }

    /// The value of a key; `null` is the same as leaving the key out.
    package func value(_ key: String, isRequired: Bool = false) -> JSONValue? {
        knownKeys.append(key)
        for member in members where member.key == key {
            if case .null = member.value.content { break }
            return member.value
        }
        if isRequired { missingKeys.append(key) }
        return nil
    }

    package func value<Result>(
        _ key: String, isRequired: Bool = false, expecting expected: @autoclosure () -> String,
        _ convert: (JSONValue) -> Result?
    ) -> Result? {
        guard let value = value(key, isRequired: isRequired) else { return nil }
        if let result = convert(value) { return result }
        // Where a list is wanted and given, the fault is in what it holds.
        let found = value.elements != nil && expected().hasPrefix("a list") ? "" : ", not \(value.summary)"
        error("'\(key)' must be \(expected())\(found)", at: value)
        return nil
    }

    package func string(_ key: String, isRequired: Bool = false) -> String? {
        value(key, isRequired: isRequired, expecting: "a string", \.string)
    }

    package func bool(_ key: String) -> Bool? {
        value(key, expecting: "true or false", \.bool)
    }

    package func count(_ key: String) -> Int? {
        value(key, expecting: "a whole number, 0 or more") { $0.integer.flatMap { $0 < 0 ? nil : $0 } }
    }

    package func strings(_ key: String, isRequired: Bool = false) -> [String]? {
        value(key, isRequired: isRequired, expecting: "a list of strings", \.strings)
    }

    package func dictionary(_ key: String) -> [String: String] {
        var entries: [String: String] = [:]
        for member in value(key, expecting: "an object", \.members) ?? [] {
            if member.value.string == nil {
                error("'\(member.key)' in '\(key)' must be a string, not \(member.value.summary)", at: member.value)
            }
            if entries.updateValue(member.value.string ?? "", forKey: member.key) != nil {
                log.error("\(subject): the key '\(member.key)' is repeated in '\(key)'", at: member.location)
            }
        }
        return entries
    }

    /// One of an enumeration's cases. `spelled` says which a string stands for.
    package func choice<Choice: CaseIterable & RawRepresentable<String>>(
        _ key: String, isRequired: Bool = false, spelled: (String) -> Choice? = Choice.init(rawValue:)
    ) -> Choice? {
        guard let text = string(key, isRequired: isRequired) else { return nil }
        if let choice = spelled(text) { return choice }
        let names: [String] = Choice.allCases.map(\.rawValue)
        error("unknown \(key) '\(text)'" + Suggestion.hintOrList(for: text, among: names), at: value(key))
        return nil
    }

    /// The objects of a list, less those that `body` cannot read.
    package func objects<Result>(
        _ key: String, isRequired: Bool = false, subject: String, _ body: (JSONFields) -> Result?
    ) -> [Result] {
        let elements: [JSONValue] = value(key, isRequired: isRequired, expecting: "a list", \.elements) ?? []
        return elements.compactMap { JSONFields.read($0, subject: subject, log: log, body) }
    }

    /// Reads `version`, and reports one that this release does not know.
    package func checkVersion(isRequired: Bool) {
        let version: Int? = value("version", isRequired: isRequired, expecting: "1", \.integer)
        guard let version, version != 1 else { return }
        let advice = version > 1 ? "; update modelgen" : ""
        error("this modelgen reads version 1, not version \(version)" + advice, at: value("version"))
    }

    private func reportKeys() {
        var seen: [Bool] = Array(repeating: false, count: knownKeys.count)
        for member in members {
            if let index = knownKeys.firstIndex(of: member.key) {
                if seen[index] { log.error("\(subject): the key '\(member.key)' is repeated", at: member.location) }
                seen[index] = true
                continue
            }
            // A mistyped key is one fault, not also a missing one.
            let meant: String? = Suggestion.closest(to: member.key, among: knownKeys)
            missingKeys.removeAll { $0 == meant }
            let hint: String = Suggestion.hintOrList(for: member.key, among: Set(knownKeys).sorted())
            log.error("\(subject): unknown key '\(member.key)'" + hint, at: member.location)
        }
        for key in missingKeys { error("'\(key)' is missing") }
    }
}

extension JSONValue {
    /// The elements of a list that holds nothing but strings.
    package var strings: [String]? {
        guard let elements else { return nil }
        let strings: [String] = elements.compactMap(\.string)
        return strings.count == elements.count ? strings : nil
    }
}
