import ModelGenCore
import ModelGenSchema

/// Writes a model in the form that a path's extension asks for. It never replaces a model.
package enum ModelConverter {
    package struct Outcome {
        /// The destination, or the bundle that it has moved into.
        package let path: FilePath
        package var diagnostics: [Diagnostic] = []
        package var editedProjects: [FilePath] = []
    }

    /// With `version`, the destination is a bundle, which may exist; the new version becomes its current one, in
    /// the Xcode project too. A lone `.xcdatamodel` first moves into a bundle.
    ///
    /// With an error among the diagnostics, nothing was written.
    package static func write(
        _ model: ModelDescription, to destination: FilePath, version: String? = nil
    ) throws(ToolError) -> Outcome {
        let lone = version == nil ? nil : LoneModel(destination.withoutTrailingSlashes)
        let path = lone?.bundle ?? destination.withoutTrailingSlashes
        let bundleName = path.name.stem(before: ModelBundle.suffix)
        if version != nil, bundleName == nil {
            throw ToolError("only an .xcdatamodeld, or an .xcdatamodel that is in none, can take a version", file: path)
        }
        var transaction = FileTransaction()
        var taken = FileSystem.exists(path) ? path : nil
        var folder = path
        if path.name.stem(before: ".json") != nil {
            transaction.write(ModelJSON.write(model), to: path)
        } else {
            if let name = version.map({ $0.stem(before: ModelBundle.versionSuffix) ?? $0 }) ?? bundleName {
                guard !name.isEmpty, !name.utf8.contains(where: { $0 < 0x20 || $0 == UInt8(ascii: "/") }) else {
                    throw ToolError("'\(name)' cannot be the name of a version")
                }
                folder = path.appending(name + ModelBundle.versionSuffix)
                if let lone {
                    if name.lowercased() == lone.name.lowercased() { taken = lone.path }
                } else if version != nil, taken != nil {
                    taken = try ModelBundle(path: path).folder(of: name)
                }
            } else if path.name.stem(before: ModelBundle.versionSuffix) == nil {
                throw ToolError("the name must end in .model.json, .xcdatamodeld or .xcdatamodel", file: path)
            }
            let xml = ModelXML.write(model)
            if let loss = loss(in: xml, of: model) { return Outcome(path: path, diagnostics: [loss]) }
            transaction.write(xml, to: folder.appending(ModelBundle.contentsFile))
            if bundleName != nil {
                let file = path.appending(ModelBundle.currentVersionFile)
                let list = currentVersionList(naming: folder.name)
                if FileSystem.isRegularFile(file) {
                    transaction.edit(file, from: try FileSystem.read(file), to: Array(list.utf8))
                } else {
                    transaction.write(list, to: file, replacing: true)
                }
            }
        }
        if let taken {
            let error = Diagnostic.error("this exists already, and convert never overwrites", at: .init(file: taken))
            return Outcome(path: path, diagnostics: [error])
        }
        guard version != nil else {
            try transaction.commit()
            return Outcome(path: path)
        }
        let repository = try Repository(around: [lone?.path ?? path])
        guard repository.faults.isEmpty else { return Outcome(path: path, diagnostics: repository.faults) }
        try lone?.stageMove(in: &transaction)
        let mentions = try lone?.outdatedMentions() ?? []
        let update = try ProjectUpdate(adding: folder, moving: lone?.path, in: repository)
        update.stage(in: &transaction)
        try transaction.commit()
        return Outcome(path: path, diagnostics: update.warnings + mentions, editedProjects: update.editedProjects)
    }

    /// XML cannot hold every string, a control character for one. Reading it back shows whether it met one.
    private static func loss(in xml: String, of model: ModelDescription) -> Diagnostic? {
        func reread(_ xml: String) -> ModelDescription? {
            XMLStream.readDraft(SourceFile(Array(xml.utf8), path: FilePath(""))).model
        }
        guard reread(xml) == nil else { return nil }
        let culprit = model.entities.first {
            reread(ModelXML.write(ModelDescription(name: "", entities: [$0]))) == nil
        }
        return .error(
            "\(culprit?.name ?? model.name) holds text that XML cannot, such as a control character",
            at: (culprit?.origin ?? model.origin).position)
    }

    private static func currentVersionList(naming folder: String) -> String {
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
        <plist version="1.0">
        <dict>
        \t<key>\(ModelBundle.currentVersionKey)</key>
        \t<string>\(XMLWriter.escaped(folder))</string>
        </dict>
        </plist>

        """
    }
}
