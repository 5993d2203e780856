import ModelGenCore
import ModelGenSchema

/// Notices that a model's last versions are gone, which its folder alone cannot show but checked-in output does.
enum DeletedVersions {
    static func errors(for job: Job, generating files: [GeneratedFile]) throws(ToolError) -> [Diagnostic] {
        let suffixes = [GeneratedFile.schemaSuffix, GeneratedFile.singleFileSuffix]
        guard job.options.backend == .runtime,
            let schema = files.first(where: { suffixes.contains(where: $0.name.hasSuffix) }),
            case let path = job.output.appending(schema.name), FileSystem.isRegularFile(path)
        else { return [] }
        let count = versionCount(in: Array(schema.contents.utf8))
        guard versionCount(in: try FileSystem.read(path)) > count else { return [] }
        let file = VersionFolder.path(forModelAt: job.modelPath).appending("\(count + 1).json")
        let message =
            "this version is missing, though \(path) was generated with it; restore it, or if no user has had it, "
            + "delete \(path.name) and generate again"
        return [.error(message, at: SourcePosition(file: file))]
    }

    private static func versionCount(in code: [UInt8]) -> Int {
        code.split(separator: UInt8(ascii: "\n")).count { line in
            line.drop { $0 == UInt8(ascii: " ") }.starts(with: "_digest: ".utf8)
        }
    }
}
