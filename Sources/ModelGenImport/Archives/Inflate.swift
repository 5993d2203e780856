import CModelGenZlib

extension Data {
    /// What this raw DEFLATE stream holds. It stops as soon as that is larger than an archive may be.
    func inflated() throws(ArchiveError) -> Data {
        var stream = z_stream()
        // A negative window size means that there is no zlib header.
        guard let size = uInt(exactly: count),
            inflateInit2_(&stream, -MAX_WBITS, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size)) == Z_OK
        else { throw .malformed("zlib cannot read it") }
        defer { inflateEnd(&stream) }

        var result = Data()
        var status = Z_OK
        var chunk = [UInt8](repeating: 0, count: 1 << 16)
        withUnsafeBytes { input in
            stream.next_in = UnsafeMutablePointer(mutating: input.bindMemory(to: UInt8.self).baseAddress)
            stream.avail_in = size
            chunk.withUnsafeMutableBufferPointer { output in
                while status == Z_OK, result.count <= ArchiveBudget.sizeLimit {
                    stream.next_out = output.baseAddress
                    stream.avail_out = uInt(output.count)
                    status = inflate(&stream, Z_NO_FLUSH)
                    result.append(UnsafeBufferPointer(rebasing: output.dropLast(Int(stream.avail_out))))
                }
            }
        }
        guard result.count <= ArchiveBudget.sizeLimit else {
            throw .pastLimit("it inflates to more than \(ArchiveBudget.sizeLimit >> 20) MB")
        }
        guard status == Z_STREAM_END else { throw .malformed("it is not a whole DEFLATE stream") }
        return result
    }
}
