import ModelGenCore

/// Writes elements and attributes in the layout that Xcode saves.
struct XMLWriter {
    /// The attributes of one tag, in the order in which they are set. Nil leaves one out.
    struct Attributes {
        fileprivate private(set) var pairs: [(name: String, value: String)] = []

        mutating func set(_ name: XMLName, _ value: String?) {
            if let value { pairs.append((name.rawValue, value)) }
        }

        mutating func set(_ name: XMLName, _ flag: Bool) {
            set(name, flag ? "YES" : nil)
        }

        /// Adds those that have not been set.
        mutating func add(_ settings: [String: String]) {
            pairs += settings.filter { key, _ in !pairs.contains { $0.name == key } }.sorted { $0.key < $1.key }.map {
                ($0, $1)
            }
        }
    }

    private(set) var text: String = #"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#
    private var depth: Int = 0

    mutating func element(
        _ name: XMLName, _ fill: (inout Attributes) -> Void = { _ in }, content: (inout XMLWriter) -> Void = { _ in }
    ) {
        var attributes = Attributes()
        fill(&attributes)
        let indent = "\n" + String(repeating: " ", count: depth * 4)
        text += indent + "<" + name.rawValue
        for (key, value) in attributes.pairs { text += " \(key)=\"\(Self.escaped(value))\"" }
        text += ">"
        let length = text.utf8.count
        depth += 1
        content(&self)
        depth -= 1
        guard text.utf8.count == length else {
            text += "\(indent)</\(name.rawValue)>"
            return
        }
        text.unicodeScalars.removeLast()
        text += "/>"
    }

    /// A parser would turn a raw line break or tab in an attribute into a space.
    static func escaped(_ text: String) -> String {
        var result = ""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "&": result += "&amp;"
            case "<": result += "&lt;"
            case ">": result += "&gt;"
            case "\"": result += "&quot;"
            case ..<" ": result += "&#\(scalar.value);"
            default: result.unicodeScalars.append(scalar)
            }
        }
        return result
    }
}
