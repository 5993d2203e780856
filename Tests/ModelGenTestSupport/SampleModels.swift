import ModelGenCore
import ModelGenSchema

/// A model that uses every key of the JSON format.
package let fullModel: String = #"""
    { "$schema": "model.schema.json", "version": 1, "name": "Full", "cloudKit": true,
      "xcode": { "usedWithSwiftData": "YES" },
      "entities": [
        { "name": "Shape", "className": ".ShapeMO", "abstract": true, "doc": "Anything <drawn> & \"kept\".\nOr not.",
          "renamedFrom": ["Figure", "Form, old"], "identity": ["code"], "unique": [["title", "sheet"]],
          "codeGenerationType": "class", "versionHashModifier": "2", "userInfo": { "ключ": "a\tb &#38; c" },
          "xcode": { "coreSpotlightDisplayNameExpression": "title" },
          "attributes": [
            { "name": "code", "type": "uuid", "default": "E621E1F8-C36C-495A-93FC-0C247A3E6E5F", "jsonKey": ["a.b", "c"] },
            { "name": "title", "type": "string", "default": " \\(x) ", "min": 1, "max": 80, "pattern": ".+",
              "swiftName": "heading", "jsonKey": "meta.title", "readOnly": true, "renamedFrom": "name", "doc": "Shown.",
              "userInfo": { "RawType": "Unused" }, "versionHashModifier": "3", "xcode": { "spotlightIndexingEnabled": "YES" } },
            { "name": "kind", "type": "int16", "default": -3, "swiftType": "Kind", "scalar": false, "jsonKey": false },
            { "name": "serial", "type": "int64", "default": 9223372036854775807, "jsonKey": "false" },
            { "name": "ratio", "type": "float", "default": 0.1, "max": "inf" },
            { "name": "price", "type": "decimal", "default": 12345678901234567890.123456789 },
            { "name": "made", "type": "date", "default": "2024-02-29T12:30:05Z", "min": 0.25 },
            { "name": "link", "type": "url", "default": "https://example.com/?a=1&b=2", "optional": true },
            { "name": "icon", "type": "binary", "default": "AAEC", "externalStorage": true, "cloudEncryption": true,
              "preserveAfterDeletion": true },
            { "name": "tags", "type": "transformable", "customClassName": "[String]", "valueTransformer": "Secure" },
            { "name": "frame", "type": "composite", "composite": "Frame", "default": { "origin": { "x": 1.5 } } },
            { "name": "folded", "type": "string", "derived": "canonical:(title)" },
            { "name": "cache", "transient": true } ],
          "relationships": [ { "name": "sheet", "destination": "Sheet", "inverse": "shapes", "optional": true } ],
          "indexes": [
            { "name": "byTitle", "predicate": "kind > 0", "properties": [
              "title", { "property": "made", "descending": true, "rTree": true },
              { "expression": "kind + 1", "xcode": { "expressionType": "Integer 16" } } ] } ] },
        { "name": "Circle", "parent": "Shape" },
        { "name": "Sheet",
          "relationships": [
            { "name": "shapes", "destination": "Shape", "inverse": "sheet", "toMany": true, "ordered": true,
              "optional": false, "transient": false, "deleteRule": "noAction", "minCount": 1, "maxCount": 9, "jsonMerge": true } ],
          "fetchedProperties": [
            { "name": "big", "entity": "Shape", "predicate": "ratio > 1", "limit": 3, "optional": false,
              "xcodeRequest": { "fetchBatchSize": "5" }, "doc": "The big ones." } ] } ],
      "composites": [
        { "name": "Frame", "attributes": [ { "name": "origin", "type": "composite", "composite": "Spot" } ] },
        { "name": "Spot", "attributes": [ { "name": "x", "type": "double" } ] } ],
      "fetchRequests": [
        { "name": "named", "entity": "Shape", "predicate": "title == $t", "limit": 1, "xcode": { "resultType": "1" } } ],
      "configurations": [ { "name": "Cloud", "entities": ["Sheet"], "cloudKit": true } ] }
    """#

/// Xcode's XML around `body`, which starts on line 3.
package func xml(_ body: String) -> String {
    """
    <?xml version="1.0" encoding="UTF-8" standalone="yes"?>
    <model type="com.apple.IDECoreDataModeler.DataModel" documentVersion="1.0">
    \(body)
    </model>
    """
}

/// A JSON model of entities that have one attribute each. `Child: Parent` names a parent.
package func jsonModel(_ entities: String..., attribute: String = "title") -> String {
    let objects = entities.map { entity in
        let names = entity.split(separator: ": ")
        let rest =
            names.count > 1
            ? #""parent": "\#(names[1])""# : #""attributes": [{ "name": "\#(attribute)", "type": "string" }]"#
        return #"{ "name": "\#(names[0])", \#(rest) }"#
    }
    return #"{ "entities": [\#(objects.joined(separator: ",\n"))] }"# + "\n"
}

/// The model in `text`, which is XML or JSON.
package func read(_ text: String) throws -> ModelDescription {
    let (model, diagnostics) = ModelReader.read(Array(text.utf8), file: FilePath("M"))
    guard let model else { throw ModelError(diagnostics) }
    return model
}

/// What reading `text` reports.
package func messages(_ text: String) -> [String] {
    ModelReader.read(Array(text.utf8), file: FilePath("M")).diagnostics.map(\.description)
}
