/// Why a property list, an archive or a compressed model was not read.
enum ArchiveError: Error, Equatable, CustomStringConvertible {
    case malformed(String)
    case pastLimit(String)

    var description: String {
        switch self {
        case .malformed(let reason), .pastLimit(let reason): reason
        }
    }

    /// The error that a user sees. `subject` says which archive of the store at `path` it is.
    func located(in path: String, subject: String) -> CoreDataImportError {
        let code: CoreDataImportError.Code = if case .pastLimit = self { .limitExceeded } else { .damaged }
        return CoreDataImportError(code, path: path, detail: "\(subject): \(self)")
    }
}
