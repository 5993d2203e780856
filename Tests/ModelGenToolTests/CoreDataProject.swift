import Foundation
import ModelGenTestSupport

/// A made-up app with a Core Data model, in a temporary folder.
extension TemporaryFolder {
    static let modelFile = "App/Notes.xcdatamodeld/Notes.xcdatamodel/contents"

    /// `codegen` is Folder's setting.
    func writeNotesModel(codegen: String? = nil) throws {
        let setting = codegen.map { #" codeGenerationType="\#($0)""# } ?? ""
        try write(
            """
            <?xml version="1.0" encoding="UTF-8" standalone="yes"?>
            <model type="com.apple.IDECoreDataModeler.DataModel" documentVersion="1.0">
                <entity name="Folder" representedClassName="Folder"\(setting) syncable="YES">
                    <attribute name="name" attributeType="String"/>
                    <relationship name="notes" optional="YES" toMany="YES" deletionRule="Cascade" destinationEntity="Note" inverseName="folder" inverseEntity="Note"/>
                </entity>
                <entity name="Note" representedClassName="Note">
                    <attribute name="due" optional="YES" attributeType="Date"/>
                    <attribute name="size" optional="YES" attributeType="Integer 32" usesScalarValueType="YES"/>
                    <attribute name="title" attributeType="String"/>
                    <relationship name="folder" optional="YES" maxCount="1" deletionRule="Nullify" destinationEntity="Folder" inverseName="notes" inverseEntity="Folder"/>
                </entity>
                <elements><element name="Note" positionX="1" positionY="2"/></elements>
            </model>

            """, to: Self.modelFile)
    }

    func addAttribute(_ name: String) throws {
        try edit(Self.modelFile) {
            $0.replacing(
                #"<attribute name="due""#,
                with: #"<attribute name="\#(name)" optional="YES" attributeType="String"/><attribute name="due""#)
        }
    }

    /// The text of every file below the folder, hidden ones too.
    func allFiles() throws -> [String: String] {
        let names = try FileManager.default.subpathsOfDirectory(atPath: path).filter { (try? list($0)) == nil }
        return try Dictionary(uniqueKeysWithValues: names.map { ($0, try read($0)) })
    }
}
