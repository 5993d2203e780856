import ModelGenCore

/// What an output folder holds of the files that the generator could have written.
///
/// Names are compared without letter case on every host, because on a Mac two that differ only in case are one file.
struct OutputFolder {
    struct File {
        let name: String
        let path: FilePath
        /// The text in UTF-8 with LF line ends, so that a CRLF checkout compares equal.
        let bytes: [UInt8]
        let header: GeneratedHeader?

        fileprivate init(name: String, in folder: FilePath) throws(ToolError) {
            self.name = name
            path = folder.appending(name)
            let source = FileSystem.kind(of: path) == .file ? try SourceFile(path) : nil
            // What the compiler could not read is not of the generator's writing. With no header, it is left alone.
            if let text = try? source?.text() {
                bytes = Self.withoutCarriageReturns(Array(text.utf8))
            } else {
                bytes = []
            }
            header = GeneratedHeader(of: bytes)
        }

        /// Whether a run over these models may replace or remove it.
        func belongs(to models: [String]) -> Bool {
            guard let header, header.kind != .editedStub else { return false }
            return models.contains(where: header.isFor(model:))
        }

        func holds(_ text: String) -> Bool {
            Self.withoutCarriageReturns(Array(text.utf8)) == bytes
        }

        private static func withoutCarriageReturns(_ bytes: [UInt8]) -> [UInt8] {
            FileSystem.holds(.carriageReturn, in: bytes) ? bytes.filter { $0 != .carriageReturn } : bytes
        }
    }

    /// The same for each spelling of the folder's path.
    let identity: FilePath
    private(set) var files: [File] = []
    private(set) var abandonedDrafts: [FilePath] = []
    private var indexesByName: [String: [Int]] = [:]

    private static let suffixes: [String] = [
        GeneratedFile.propertiesSuffix, GeneratedFile.classSuffix, GeneratedFile.schemaSuffix,
        GeneratedFile.singleFileSuffix,
    ]

    init(path: FilePath) throws(ToolError) {
        identity = FileSystem.canonical(path)
        guard FileSystem.exists(path) else { return }
        for name in try FileSystem.names(in: path) {
            if FileTransaction.isAbandonedDraft(name) { abandonedDrafts.append(path.appending(name)) }
            guard Self.suffixes.contains(where: { name.stem(before: $0) != nil }) else { continue }
            indexesByName[name.lowercased(), default: []].append(files.count)
            files.append(try File(name: name, in: path))
        }
    }

    /// The file of this name or, failing that, one whose name differs only in case.
    func file(named name: String) -> File? {
        let indexes = indexesByName[name.lowercased()] ?? []
        return (indexes.first { files[$0].name == name } ?? indexes.first).map { files[$0] }
    }

    /// The classes whose files are the user's, and so stay.
    func userClasses(model: String) -> [String] {
        files.filter { !$0.belongs(to: [model]) }.compactMap { $0.name.stem(before: GeneratedFile.classSuffix) }
    }
}
