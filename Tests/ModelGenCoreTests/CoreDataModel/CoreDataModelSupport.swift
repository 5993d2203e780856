import ModelGenCore
import ModelGenCoreDataModel
import ModelGenSchema
import Testing

/// From what stands inside the `model` element of Xcode's XML, which starts on line 2.
func resolved(_ body: String, settings: String = "") throws -> ResolvedModel {
    let xml = "<model type=\"com.apple.IDECoreDataModeler.DataModel\" \(settings)>\n\(body)\n</model>"
    let read = ModelReader.read(Array(xml.utf8), file: FilePath("contents"))
    var model = try #require(read.model, "\(read.diagnostics)")
    model.name = "Shop"
    return ResolvedModel(checked: model)
}

extension CoreDataModel {
    func property(_ name: String) throws -> Property {
        try #require(entities.flatMap(\.properties).first { $0.name == name })
    }
}

extension CoreDataModel.Property {
    var attribute: CoreDataModel.Attribute? {
        switch kind {
        case .attribute(let attribute), .derived(let attribute, _), .composite(let attribute, _): attribute
        case .relationship, .fetched: nil
        }
    }

    var derivation: DerivationFormat? {
        if case .derived(_, let derivation) = kind { derivation } else { nil }
    }

    var members: [Self] {
        if case .composite(_, let members) = kind { members } else { [] }
    }
}
