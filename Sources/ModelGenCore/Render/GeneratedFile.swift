/// One file of output, not yet written.
package struct GeneratedFile: Sendable, Equatable {
    package enum Role: Sendable, Equatable {
        /// The generator's, which it replaces at will.
        case generated
        /// The user's once edited. The superclass is given without a module.
        case classStub(className: String, superclass: String)
    }

    /// The name of the file, with no folder.
    package var name: String
    /// The whole text, header included, with LF line ends.
    package var contents: String
    package var role: Role
    /// The file that declares the class which this one extends, where that is the user's.
    package var classFile: FilePath?

    package init(name: String, contents: String, role: Role = .generated, classFile: FilePath? = nil) {
        self.name = name
        self.contents = contents
        self.role = role
        self.classFile = classFile
    }

    /// What follows the class's name in the name of its stub.
    package static let classSuffix: String = "+CoreDataClass.swift"
    package static let propertiesSuffix: String = "+CoreDataProperties.swift"
    /// Ends the name of the user's file to which additions to a generated one are moved.
    package static let handEditsSuffix: String = "+HandEdits.swift"
    /// What follows the model's name.
    package static let schemaSuffix: String = "+Schema.swift"
    package static let singleFileSuffix: String = "+Generated.swift"
}
