import ModelGenSchema

/// The path of a file or a folder, spelled as the user gave it, so that messages show what was typed.
///
/// It is only text: nothing here asks the file system, and `a/../b` is not equal to `b`. To learn whether two paths
/// lead to one file, compare what `FileSystem.canonical` makes of them.
package struct FilePath: Sendable, Hashable, Comparable, CustomStringConvertible {
    package let string: String

    package static let workingFolder: FilePath = FilePath(".")

    // Paths are taken apart as bytes, because a slash and a combining mark after it are one `Character`.
    private static let slash: UInt8 = UInt8(ascii: "/")

    package init(_ string: String) {
        self.string = string
    }

    package var description: String { string }

    package static func < (lhs: FilePath, rhs: FilePath) -> Bool { lhs.string < rhs.string }

    package var withoutTrailingSlashes: FilePath {
        guard let last = string.utf8.lastIndex(where: { $0 != Self.slash }) else {
            return string.isEmpty ? self : FilePath("/")
        }
        return FilePath(String(decoding: string.utf8[...last], as: UTF8.self))
    }

    /// The last name in the path, with its extension.
    package var name: String {
        string.utf8.split(separator: Self.slash).last.map { String(decoding: $0, as: UTF8.self) } ?? string
    }

    /// The path less its last name; the working folder where it has only one.
    package var folder: FilePath {
        let bytes = withoutTrailingSlashes.string.utf8
        guard let slash = bytes.lastIndex(of: Self.slash) else { return .workingFolder }
        return FilePath(String(decoding: bytes[...slash], as: UTF8.self)).withoutTrailingSlashes
    }

    /// A name or a relative path as seen from this folder. An absolute path stays as it is.
    package func appending(_ path: String) -> FilePath {
        if path.utf8.first == Self.slash || self == .workingFolder || string.isEmpty { return FilePath(path) }
        if path == "." { return self }
        return FilePath(string.utf8.last == Self.slash ? string + path : string + "/" + path)
    }
}

extension SourcePosition {
    package init(file: FilePath, line: Int = 0, column: Int = 0) {
        self.init(file: file.string, line: line, column: column)
    }
}

extension String {
    /// What precedes `suffix`, in whichever letter case it ends this file name; nil where it does not.
    package func stem(before suffix: String) -> String? {
        let count = suffix.utf8.count
        guard utf8.suffix(count).elementsEqual(suffix.utf8, by: { $0 | 0x20 == $1 | 0x20 }) else { return nil }
        return String(decoding: utf8.dropLast(count), as: UTF8.self)
    }
}
