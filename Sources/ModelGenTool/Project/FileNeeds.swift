import ModelGenCore

/// The files without which a generated properties file does not compile, as far as the user's sources show.
///
/// A target may have a class and lack a type that one of its properties has, or an extension that declares a property
/// which the generated initializer sets.
struct FileNeeds {
    /// Each element lists files of which a target must have one.
    private(set) var alternatives: [[FilePath]] = []

    /// `classFiles` are those of the model's classes, by name.
    init(of file: GeneratedFile, className: String, sources: UserSources, classFiles: [String: FilePath]) {
        let swift = SwiftFile(file)
        let members = swift.members(of: className)
        let types = members.flatMap { [$0.type ?? ""] + $0.parameters.map(\.type) }
        for name in Set(types.flatMap { SwiftLexer.words(in: Array($0.utf8)[...]) }).sorted() {
            if let files = classFiles[name].map({ [$0] }) ?? sources.types[name]?.map(\.file) {
                alternatives.append(files)
            }
        }
        let used = Set(SwiftLexer.words(in: swift.bytes[...])).subtracting(members.map(\.name))
        let theirs = sources.files.flatMap { $0.members(of: className) }.filter {
            $0.kind == .property && used.contains($0.name)
        }
        alternatives += Dictionary(grouping: theirs, by: \.name).values.map { $0.map(\.file) }
    }
}
