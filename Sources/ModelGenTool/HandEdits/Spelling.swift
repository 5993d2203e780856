import ModelGenCore

/// Evens out the ways in which releases, and models with other class names, spell the same generated code.
enum Spelling {
    private static let modules: Set<String> = SwiftNames.words(
        "Swift Foundation CoreData ModelGenRuntime ModelGenCoreData ModelGenQuery ModelGenCoding ModelGenSchema")

    /// Today's words, and those of release 0.1.
    private static let earlierWords: [(today: [String], earlier: [String])] = [
        ("@ _disfavoredOverload", ""),
        (", in : _scope", ""),
        ("self . init ( _building : build )", "self = build ( . init ( ) )"),
        (". init ( _building : build )", "build ( . init ( ) )"),
    ].map { (words($0.0), words($0.1)) }

    private static let backendModules: Set<String> = ["CoreData", "ModelGenRuntime", "ModelGenCoreData"]
    /// What the generator puts before the import of one of those follows from its options.
    private static let importModifiers: [[String]] = ["@ _spi ( Generated )", "@ _exported", "public", "package"].map(
        words)

    /// What only an earlier release wrote, and no model explains.
    static let retired: Set<[String]> = Set(
        [
            "ModelGenContract1", "ModelGenContract2", "var _properties : KeyValuePairs < String , Any ? > { [ : ] }",
        ].flatMap { [words($0), ["public"] + words($0), ["package"] + words($0)] })

    static func normalized(_ code: [String], of kind: Declaration.Kind) -> [String] {
        if kind == .import {
            return code.last.map(backendModules.contains) == true
                ? importModifiers.reduce(code) { $0.replacing($1, with: []) } : code
        }
        var plain: [String] = []
        for word in code {
            if word == ".", plain.last.map(modules.contains) == true {
                plain.removeLast()
                continue
            }
            if word == "]", plain.last == "," { plain.removeLast() }
            // Releases 0.1 and 0.2 had another label for the schema's text.
            plain.append(word == "modelJSON" ? "json" : word)
        }
        return withTodaysRawAccessors(plain)
    }

    /// On Core Data, releases 0.1 and 0.2 converted the raw value of a non-optional enum in the property itself.
    private static func withTodaysRawAccessors(_ code: [String]) -> [String] {
        guard let call = code.firstIndex(of: "_defaultCase"), let get = code[..<call].lastIndex(of: "get"),
            let end = code[call...].firstIndex(of: "}"), let colon = code[..<get].lastIndex(of: ":"),
            colon + 1 < get, get + 5 < call, call + 3 < end
        else { return code }
        let type: String = code[(colon + 1)..<(get - 1)].joined()
        let key: String = code[get + 5]
        let fallback: [String] = Array(code[(call + 2)..<(end - 1)])
        let getter =
            "get{(_primitive(\(key))as?\(type).RawValue).flatMap(\(type).init(rawValue:))"
            + "??_defaultCase(\(fallback.joined()))"
        guard code[get..<end].joined() == getter else { return code }
        let ending: [String] = words(", default :") + fallback + [")"]
        let rest: [String] = code[end...].replacing(
            ["_setPrimitive", "(", key] + words(", newValue . rawValue )"),
            with: ["_setRaw", "(", key] + words(", newValue") + ending
        ).map { $0 }
        return Array(code[..<get]) + words("get { _getRaw (") + [key] + ending + rest
    }

    /// The code less what release 0.1 did otherwise: it passed a property's number where the key is now, as in `_get(3)`,
    /// and its schema listed fewer transformables.
    static func sharedWithRelease1(_ whole: [String]) -> [String] {
        let list = whole.firstRange(of: [",", "transformables", ":"])
        var code = list.map { Array(whole[..<$0.lowerBound]) + [")"] } ?? whole
        for (today, earlier) in earlierWords where today.allSatisfy(code.contains) {
            code.replace(today, with: earlier)
        }
        return code.indices.map { (index: Int) in
            let isArgument = index >= 2 && code[index - 1] == "(" && code[index - 2].hasPrefix("_")
            return isArgument && (code[index].hasPrefix("\"") || Int(code[index]) != nil) ? "0" : code[index]
        }
    }

    private static func words(_ text: String) -> [String] { text.split(separator: " ").map(String.init) }
}
