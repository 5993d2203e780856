/// Bounds the work of reading one archive.
///
/// An archive can name one part many times, so a few hundred bytes can unfold to more than any memory holds. Each part
/// is therefore paid for whenever it is reached.
struct ArchiveBudget {
    /// The size of an archive, and of a cached model once it is inflated.
    static let sizeLimit: Int = Limits.modelBytes
    private static let unfoldedLimit: Int = 256 << 20
    private static let growthLimit: Int = 1000
    /// About what a value takes in memory, beside its text or data.
    private static let bytesPerValue: Int = 64

    private var remaining: Int

    init(size: Int) throws(ArchiveError) {
        guard size <= Self.sizeLimit else { throw .pastLimit("it is larger than \(Self.sizeLimit >> 20) MB") }
        remaining = min(size, Self.unfoldedLimit / Self.growthLimit) * Self.growthLimit
    }

    mutating func spend(values: Int = 1, bytes: Int = 0) throws(ArchiveError) {
        remaining -= values * Self.bytesPerValue + bytes
        guard remaining < 0 else { return }
        throw .pastLimit(
            "it unfolds to more than \(Self.growthLimit) times its size, or \(Self.unfoldedLimit >> 20) MB")
    }

    static func check(depth: Int) throws(ArchiveError) {
        guard depth <= Limits.depth else { throw .pastLimit("it nests more than \(Limits.depth) levels deep") }
    }
}
