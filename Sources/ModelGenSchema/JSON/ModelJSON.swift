/// The JSON model: the format of a `.model.json` file, of a generated schema and of the model that a store records.
package enum ModelJSON {
    /// The model, or nil where the text is faulty. Its names and references are not checked yet.
    package static func read(_ bytes: [UInt8], file: String?) -> (model: ModelDescription?, diagnostics: [Diagnostic]) {
        let (model, diagnostics): (ModelDescription?, [Diagnostic]) = readDraft(bytes, file: file)
        return (diagnostics.hasErrors ? nil : model, diagnostics)
    }

    /// As much of the model as can be read despite faults, so that the checker can report its findings with them.
    package static func readDraft(
        _ bytes: [UInt8], file: String?
    ) -> (model: ModelDescription?, diagnostics: [Diagnostic]) {
        let log = JSONFields.Log(file: file)
        guard let root = log.parse(bytes) else { return (nil, log.diagnostics) }
        // In either case, a fault for each of its keys would only hide the cause.
        if root["models"] != nil, root["entities"] == nil {
            log.error("this is a modelgen.json, not a model; pass it with --config", at: root.location)
        } else if let version = root["version"], let number = version.integer, number > 1 {
            log.error("the model is in version \(number) of the format; update modelgen", at: version.location)
        }
        guard log.diagnostics.isEmpty else { return (nil, log.diagnostics) }
        let model: ModelDescription? = read(root, log: log)
        return (model, log.diagnostics.sortedByPosition)
    }

    /// Reads a model that is a value in some other JSON. Its faults go to the log.
    package static func read(_ value: JSONValue, log: JSONFields.Log) -> ModelDescription? {
        var reader = ModelJSONReader()
        return JSONFields.read(value, subject: "model", log: log) { reader.model($0) }
    }

    /// The same model gives the same text: one property to a line, and no key that is at its default.
    package static func write(_ model: ModelDescription) -> String {
        JSONWriter.text { (json: inout JSONWriter) in
            json.reserve(model.entities.reduce(0) { $0 + 128 * ($1.attributes.count + $1.relationships.count + 1) })
            json.model(model)
            json.startLine()
        }
    }
}
