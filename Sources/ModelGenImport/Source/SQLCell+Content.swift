import CModelGenSQLite

/// A Core Data store can hold anything in any column, so the import looks at what a cell is before it reads it.
extension SQLCell {
    enum Content {
        case null
        case integer(Int64)
        case real(Double)
        /// Not always UTF-8.
        case text(Data)
        case blob(Data)
    }

    var content: Content {
        switch storageClass {
        case SQLITE_INTEGER: .integer(integer)
        case SQLITE_FLOAT: .real(real)
        case SQLITE_TEXT: .text(utf8.map(Data.init(buffer:)) ?? Data())
        case SQLITE_BLOB: .blob(data)
        default: .null
        }
    }

    /// Nil for anything but an integer.
    var storedInteger: Int64? { storageClass == SQLITE_INTEGER ? integer : nil }

    /// Nil for anything but a blob.
    var storedBlob: Data? { storageClass == SQLITE_BLOB ? data : nil }
}
