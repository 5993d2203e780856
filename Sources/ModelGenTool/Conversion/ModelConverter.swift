import ModelGenCore
import ModelGenSchema

/// Writes a model in the form that a path's extension asks for. It never replaces a model.
package enum ModelConverter {
    /// With `version`, the destination is a bundle, which may exist; the new version becomes its current one, in
    /// the Xcode project too.
    ///
    /// With an error among the diagnostics, nothing was written.
    package static func write(
        _ model: ModelDescription, to destination: FilePath, version: String? = nil
    ) throws(ToolError) -> (diagnostics: [Diagnostic], editedProjects: [FilePath]) {
        let path = destination.withoutTrailingSlashes
        let bundleName = path.name.stem(before: ModelBundle.suffix)
        if version != nil, bundleName == nil {
            let remedy =
                path.name.hasSuffix(ModelBundle.versionSuffix)
                ? "; Xcode's Editor > Add Model Version makes one of this" : ""
            throw ToolError("only an .xcdatamodeld can take a version" + remedy, file: path)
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
                if version != nil, taken != nil { taken = try ModelBundle(path: path).folder(of: name) }
            } else if path.name.stem(before: ModelBundle.versionSuffix) == nil {
                throw ToolError("the name must end in .model.json, .xcdatamodeld or .xcdatamodel", file: path)
            }
            let xml = ModelXML.write(model)
            if let loss = loss(in: xml, of: model) { return ([loss], []) }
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
            return ([.error("this exists already, and convert never overwrites", at: SourcePosition(file: taken))], [])
        }
        let repository = try Repository(around: version == nil ? [] : [path])
        guard repository.faults.isEmpty else { return (repository.faults, []) }
        let update = version == nil ? nil : try ProjectUpdate(adding: folder, in: repository)
        update?.stage(in: &transaction)
        try transaction.commit()
        return (update?.warnings ?? [], update?.editedProjects ?? [])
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
