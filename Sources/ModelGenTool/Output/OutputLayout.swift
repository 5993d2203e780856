import ModelGenCore

/// Which folder each of a model's files belongs in.
///
/// Without sources, that is the output folder, or the one for classes. With them, a file stays wherever the user keeps
/// it, and a new properties file goes beside its class.
struct OutputLayout {
    /// A folder, and its path as the user spelled it.
    typealias Place = (path: FilePath, folder: OutputFolder)

    let main: Place
    private let classes: Place
    /// Each folder that holds a file of the model, or is to.
    private(set) var places: [Place]
    private var placesByFileName: [String: Place] = [:]

    init(job: Job) throws(ToolError) {
        main = (job.output, try OutputFolder(path: job.output))
        classes = try job.classOutput.map { path throws(ToolError) in (path, try OutputFolder(path: path)) } ?? main
        places = main.folder.identity == classes.folder.identity ? [main] : [main, classes]
    }

    func place(of file: GeneratedFile) -> Place {
        placesByFileName[file.name] ?? (file.role == .generated ? main : classes)
    }

    /// All that is known of the user's code where no sources are named.
    func editedClassFiles(model: String) -> UserSources {
        let files = places.flatMap(\.folder.files).filter {
            $0.name.hasSuffix(GeneratedFile.classSuffix) && !$0.belongs(to: [model])
        }
        return UserSources(files: files.map { SwiftFile($0.bytes, path: $0.path) })
    }

    /// Places the files by what the sources hold.
    mutating func follow(_ sources: UserSources, for files: [GeneratedFile], model: String) throws(ToolError) {
        guard !sources.files.isEmpty || !sources.ownFiles.isEmpty else { return }
        let ours = sources.ownFiles.filter { $0.header.isFor(model: model) }.map(\.path)
        // A file that is no longer generated must be found wherever it stands.
        for path in ours { _ = try place(at: path.folder) }
        let oursByName = Dictionary(grouping: ours) { $0.name.lowercased() }
        let theirsByName = Dictionary(grouping: sources.files.map(\.path)) { $0.name.lowercased() }
        for file in files {
            let name = file.name.lowercased()
            let stub = name.stem(before: GeneratedFile.propertiesSuffix).map {
                $0 + GeneratedFile.classSuffix.lowercased()
            }
            let classFile = file.classFile ?? stub.flatMap { oursByName[$0]?.first }
            // One module cannot have two files of a name, so the user's is in the way in any folder.
            let present = oursByName[name] ?? (stub == nil ? nil : theirsByName[name]) ?? []
            if let path = present.nearest(to: classFile ?? main.path.appending(name), by: { $0 }) {
                placesByFileName[file.name] = try place(at: path.folder)
            } else if let classFile, FileSystem.canonical(classFile.folder) != classes.folder.identity {
                placesByFileName[file.name] = try place(at: classFile.folder)
            }
        }
    }

    private mutating func place(at path: FilePath) throws(ToolError) -> Place {
        let identity = FileSystem.canonical(path)
        if let known = places.first(where: { $0.folder.identity == identity }) { return known }
        let place = (path, try OutputFolder(path: path))
        places.append(place)
        return place
    }
}
