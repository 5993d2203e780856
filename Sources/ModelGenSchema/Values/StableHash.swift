/// FNV-1a. Unlike `Hasher` it is the same in every process, and stores record it, so it must never change.
@inlinable @inline(__always)
package func stableHash(of bytes: UnsafeBufferPointer<UInt8>) -> UInt64 {
    var hash: UInt64 = 0xCBF2_9CE4_8422_2325
    guard let start = bytes.baseAddress else { return hash }
    // A debug build runs this for every read of a property, and there a `for` loop makes several calls per byte.
    var index = 0
    while index < bytes.count {
        hash = (hash ^ UInt64(start[index])) &* 0x100_0000_01B3
        index += 1
    }
    return hash
}

/// The same hash of a string's UTF-8.
package func stableHash(of text: String) -> UInt64 {
    var text = text
    return text.withUTF8(stableHash(of:))
}
