import CModelGenXML
import ModelGenSchema

/// Streams a model's XML through libxml2's SAX interface. No tree is built, and nothing outside the text is loaded.
///
/// libxml2 gets the file's bytes as they are, and decodes them by their byte order mark and their declaration. The tags
/// go to an `XMLModelBuilder`. The first fault in the XML ends the reading.
package final class XMLStream {
    private let source: SourceFile
    private let collector: DiagnosticCollector = DiagnosticCollector()
    private var builder: XMLModelBuilder
    private var parser: xmlParserCtxtPtr?
    private var offset: Int = 0
    private var failure: Diagnostic?
    private var isMalformed: Bool = false
    private var hasToleratedFault: Bool = false
    private var hasRoot: Bool = false
    /// libxml2 keeps one copy of each name, so its address stands for it.
    private var names: [UnsafePointer<xmlChar>: XMLName?] = [:]
    private var attributes: [XMLTag.Attribute] = []

    /// libxml2 must be set up once before two threads use it.
    private static let setUp: Void = xmlInitParser()

    private init(_ source: SourceFile) {
        self.source = source
        self.builder = XMLModelBuilder(file: source.path.string, diagnostics: collector)
    }

    /// As much of the model as can be read, not yet checked; nil where the text is not a model's XML.
    package static func readDraft(_ source: SourceFile) -> (model: ModelDescription?, diagnostics: [Diagnostic]) {
        let stream = XMLStream(source)
        stream.parse()
        guard let failure = stream.failure else { return (stream.builder.model, stream.collector.diagnostics) }
        guard stream.isMalformed, let text = try? source.text(), text.firstRange(of: "</model>") == nil else {
            return (nil, [failure])
        }
        return (nil, [.error("the file is cut off: it ends before </model>", at: failure.position)])
    }

    private static func stream(_ pointer: UnsafeMutableRawPointer?) -> XMLStream? {
        pointer.map { Unmanaged<XMLStream>.fromOpaque($0).takeUnretainedValue() }
    }

    private func parse() {
        Self.setUp
        var handler = xmlSAXHandler()
        handler.initialized = XML_SAX2_MAGIC
        handler.startElementNs = { stream, name, prefix, namespace, _, _, count, _, fields in
            guard let name else { return }
            XMLStream.stream(stream)?.start(
                name, prefix: prefix, hasNamespace: namespace != nil, count: Int(count), fields: fields)
        }
        handler.endElementNs = { stream, _, _, _ in XMLStream.stream(stream)?.end() }
        handler.internalSubset = { stream, name, _, _ in
            XMLStream.stream(stream)?.refuseDocumentType(name.map { String(cString: $0) } ?? "")
        }
        // The closure's types are left to inference because libxml2 2.12 made the error const.
        handler.serror = { stream, error in
            if let error { XMLStream.stream(stream)?.record(error.pointee) }
        }
        let this = Unmanaged.passUnretained(self).toOpaque()
        let read: xmlInputReadCallback = { XMLStream.stream($0)?.copy(to: $1, count: Int($2)) ?? -1 }
        parser = xmlCreateIOParserCtxt(&handler, this, read, nil, this, XML_CHAR_ENCODING_NONE)
        guard let parser else {
            failure = source.error("libxml2 could not make a parser")
            return
        }
        defer { xmlFreeParserCtxt(parser) }
        // Recovering lets it go on past the faults that `record` tolerates. After any other, nothing more is used.
        xmlCtxtUseOptions(parser, Int32(XML_PARSE_NONET.rawValue | XML_PARSE_RECOVER.rawValue))
        if xmlParseDocument(parser) != 0, failure == nil, !hasToleratedFault {
            failure = source.error("the file is not well-formed XML")
        }
    }

    private func copy(to buffer: UnsafeMutablePointer<CChar>?, count wanted: Int) -> Int32 {
        // After a failure, the end of the input is the quickest way out.
        let count = failure == nil ? min(wanted, source.bytes.count - offset) : 0
        source.bytes[offset..<offset + count].withUnsafeBytes {
            UnsafeMutableRawBufferPointer(start: buffer, count: count).copyMemory(from: $0)
        }
        offset += count
        return Int32(count)
    }

    private var line: Int { Int(xmlSAX2GetLineNumber(parser)) }

    private func name(at address: UnsafePointer<xmlChar>) -> XMLName? {
        if let known = names[address] { return known }
        let name = XMLName(rawValue: String(cString: address))
        names.updateValue(name, forKey: address)
        return name
    }

    private func start(
        _ rawName: UnsafePointer<xmlChar>, prefix: UnsafePointer<xmlChar>?, hasNamespace: Bool, count: Int,
        fields: UnsafeMutablePointer<UnsafePointer<xmlChar>?>?
    ) {
        guard failure == nil else { return }
        attributes.removeAll(keepingCapacity: true)
        // Each attribute is five pointers: its name, prefix and namespace, and the start and end of its value.
        for index in stride(from: 0, to: count * 5, by: 5) {
            guard let key = fields?[index], let start = fields?[index + 3], let end = fields?[index + 4] else {
                continue
            }
            if let prefix = fields?[index + 1] {
                // Kept among the Xcode settings, `x:optional` would be written back without its namespace.
                let message = "\(String(cString: prefix)):\(String(cString: key)) is skipped: it is not one of Xcode's"
                collector.warning(message, at: Origin(SourcePosition(file: source.path, line: line)))
                continue
            }
            let bytes = UnsafeBufferPointer(start: start, count: end - start)
            attributes.append(XMLTag.Attribute(name: name(at: key), rawName: key, bytes: bytes))
        }
        let tag = XMLTag(
            name: prefix == nil ? name(at: rawName) : nil, line: line, attributes: attributes, prefix: prefix,
            rawName: rawName)
        if !hasRoot {
            hasRoot = true
            guard tag.name == .model, !hasNamespace, tag[.type]?.text ?? XMLName.modelType == XMLName.modelType else {
                return refuseDocument(root: tag.spelling)
            }
        }
        builder.start(tag)
    }

    private func end() {
        if failure == nil { builder.end() }
    }

    private func refuseDocument(root: String) {
        stop("this is another kind of XML (its root is <\(root)>), not a Core Data model")
    }

    /// A DOCTYPE could declare entities, which expand without bound or name other files.
    private func refuseDocumentType(_ root: String) {
        if root == "model" { stop("a model may not have a DOCTYPE; remove it") } else { refuseDocument(root: root) }
    }

    private func stop(_ message: String) {
        failure = failure ?? source.error(message, line: line)
        xmlStopParser(parser)
    }

    private func record(_ error: xmlError) {
        guard failure == nil, error.level == XML_ERR_FATAL else { return }
        let text = error.message.map { String(cString: $0) } ?? ""
        // An XML declaration does no harm after a blank line or a comment, or where it says UTF-16 of a file that
        // has since been saved as UTF-8. No code tells the second from an invalid byte in every libxml2.
        let isMisplaced = error.code == XML_ERR_RESERVED_XML_NAME.rawValue
        if !hasRoot, isMisplaced || text.hasPrefix("Document labelled UTF-16") {
            hasToleratedFault = true
            return
        }
        let reason = text.prefix { !$0.isNewline }
        failure = source.error("the XML is not well-formed: \(reason)", line: Int(error.line), column: Int(error.int2))
        isMalformed = true
    }
}
