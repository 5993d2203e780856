import ModelGenCoreDataHashes
import ModelGenCoreDataModel
import ModelGenSchema

/// Core Data's version hashes of a model, as JSON.
package enum HashReport {
    package static func text(of model: ResolvedModel) -> String {
        let hashes = VersionHashes(CoreDataModel(model))
        return JSONWriter.text { json in json.object(.lines) { writeMembers(of: hashes, to: &$0) } } + "\n"
    }

    static func writeMembers(of hashes: VersionHashes, to json: inout JSONWriter) {
        json.member("checksum", hashes.checksum)
        json.key("entities")
        json.object(.lines) { json in
            for (name, hash) in hashes.entities.sorted(by: { $0.key < $1.key }) { json.member(name, hash) }
        }
    }
}
