import ModelGenCore
import ModelGenSchema

/// Looks into a class file that the user has edited, far enough to see what the class inherits from.
enum ClassFile {
    /// A warning where the file no longer fits the model. The class may also have moved to another file.
    static func fault(
        in file: OutputFolder.File, named wanted: String, class name: String, superclass: String
    ) -> Diagnostic? {
        let name = name.filter { $0 != "`" }
        let superclass = superclass.filter { $0 != "`" }
        guard let declaration = declaration(of: name, in: file) else {
            guard file.name != wanted else { return nil }
            return .warning(
                "the class is now \(name); rename it, and this file to \(wanted)", at: SourcePosition(file: file.path))
        }
        let found = declaration.inherited.first
        guard found != superclass else { return nil }
        let remedy =
            found == "NSManagedObject" && superclass == "ManagedObject"
            ? "for Core Data pass --backend coredata; for modelgen's runtime edit this line"
            : "edit this line, or list \(name) under ownClasses"
        return .warning(
            "wrong superclass: \(name) inherits from \(found ?? "nothing"), not from \(superclass); \(remedy)",
            at: SourcePosition(file: file.path, line: declaration.position.line))
    }

    static func declares(_ name: String, in file: OutputFolder.File) -> Bool {
        declaration(of: name, in: file) != nil
    }

    private static func declaration(of name: String, in file: OutputFolder.File) -> Declaration? {
        SwiftFile(file.bytes, path: file.path).declarations.first { $0.kind == .class && $0.name == name }
    }
}
