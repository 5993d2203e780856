import ModelGenCore
import ModelGenSchema

/// Finds the user's class files whose entity was renamed or removed.
///
/// The generator never removes such a file, since it holds the user's code. But its class has lost its properties, and
/// a renamed entity starts again from an empty class, so the user must hear of it. It is a warning for `check` too,
/// because running `generate` would not change it.
enum LeftoverClasses {
    /// `orphans` are the generated files that the run removes.
    static func warnings(in folders: [OutputFolder], outputs: [OutputPlan.Output], orphans: [FilePath]) -> [Diagnostic]
    {
        let entities = outputs.flatMap(\.model.description.entities)
        let classes = Set(entities.map { className(of: $0).lowercased() })
        let removed = Set(orphans.compactMap { $0.name.stem(before: GeneratedFile.propertiesSuffix) })
        return folders.flatMap(\.files).compactMap { file in
            guard let name = file.name.stem(before: GeneratedFile.classSuffix), !classes.contains(name.lowercased())
            else { return nil }
            // A file that has lost our header shows whose it was only as its properties file goes.
            let wasOurs =
                file.header.map { header in
                    header.kind == .editedStub && outputs.contains { header.isFor(model: $0.model.description.name) }
                } ?? removed.contains(name)
            guard wasOurs, ClassFile.declares(name, in: file), !outputs.contains(where: { extends(name, in: $0.files) })
            else { return nil }
            let successor = entities.first { $0.name == name || $0.renamedFrom.contains(name) }.map(className)
            let message =
                successor.map { "the class \(name) is now \($0); move your code to \($0), and delete this file" }
                ?? "no entity has the class \(name) any more; move what you need of your code, and delete this file"
            return .warning(message, at: SourcePosition(file: file.path))
        }
    }

    private static func className(of entity: EntityDescription) -> String {
        entity.className?.split(separator: "." as Character).last.map(String.init) ?? entity.name
    }

    /// The generator respells a class whose name Swift would refuse, so the model's names alone do not settle it.
    private static func extends(_ name: String, in files: [GeneratedFile]) -> Bool {
        let openings = ["extension \(name) ", "extension \(name):", "extension `\(name)`"]
        return files.contains { file in
            file.name == name + GeneratedFile.propertiesSuffix
                || file.name.hasSuffix(GeneratedFile.singleFileSuffix)
                    && openings.contains { file.contents.firstRange(of: $0) != nil }
        }
    }
}
