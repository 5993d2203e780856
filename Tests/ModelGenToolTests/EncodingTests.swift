import Foundation
import ModelGenTestSupport
import Testing

/// Each kind of file that the command reads, in the encodings that editors save.
struct EncodingTests {
    private let folder: TemporaryFolder
    private static let files = [
        "Zoo.model.json": jsonModel("Café"),
        "modelgen.json": #"{ "version": 1, "templates": "T", "#
            + #""models": [{ "path": "Zoo.model.json", "output": "Ü" }] }"#,
        "T/extras.mustache": "// One\n// © Two\n",
    ]

    init() throws {
        folder = try TemporaryFolder()
        for (name, text) in Self.files { try folder.write(text, to: name) }
        try folder.modelgen("generate")
    }

    private func save(_ text: String, to name: String, as encoding: String.Encoding) throws {
        try #require(text.data(using: encoding)).write(to: folder[name])
    }

    @Test func aByteOrderMarkAndCRLFChangeNothing() throws {
        for (name, text) in Self.files {
            try save("\u{FEFF}" + text.replacing("\n", with: "\r\n"), to: name, as: .utf8)
        }
        #expect(try folder.modelgen("check").errors == "")
    }

    @Test(arguments: files.keys.sorted())
    func aFileThatIsNoTextIsNamedWithTheCause(_ name: String) throws {
        let text = Self.files[name]!
        let status: Int32 = name == "modelgen.json" ? 2 : 1
        let line = name.hasPrefix("T/") ? 2 : 1
        try save(text, to: name, as: .isoLatin1)
        #expect(
            try folder.modelgen("check", status: status).errors
                == "\(name):\(line): error: this line is not valid UTF-8; save the file as UTF-8\n")
        for (variant, encoding) in [
            (text, String.Encoding.utf16LittleEndian), (text.filter(\.isASCII), .utf16LittleEndian),
            ("\u{FEFF}" + text, .utf16LittleEndian), ("\u{FEFF}" + text, .utf16BigEndian),
        ] {
            try save(variant, to: name, as: encoding)
            #expect(
                try folder.modelgen("check", status: status).errors
                    == "\(name): error: the file holds zero bytes, as UTF-16 does; save it as UTF-8\n")
        }
        try save("\u{FEFF}\u{FEFF}" + text, to: name, as: .utf8)
        #expect(try folder.modelgen("check", status: status).errors.contains("more than one byte order mark"))
    }

    @Test func generatedFilesStayOursWithAMarkButNotInUTF16() throws {
        for name in try folder.list("Ü") { try folder.edit("Ü/" + name) { "\u{FEFF}" + $0 } }
        try folder.modelgen("check")
        let name = "Ü/Zoo+Schema.swift"
        try save(folder.read(name), to: name, as: .utf16)
        #expect(try folder.modelgen("generate", status: 1).errors.contains("\(name): error: this file is in the way"))
    }

    @Test func aModelCanComeThroughAPipe() throws {
        try save("\u{FEFF}" + jsonModel("Café"), to: "Zoo.model.json", as: .utf8)
        let script = #"cat Zoo.model.json | "$0" describe /dev/stdin"#
        let run = try Subprocess.run("sh", ["-c", script, Project.executable("modelgen")], in: folder.url)
        #expect(run.output.contains("Entity Café has"), "\(run.errors)")
    }

    @Test func aNameWhoseAccentIsDecomposedKeepsItsFiles() throws {
        try folder.write(jsonModel("Cafe\u{301}", attribute: "menu"), to: "Zoo.model.json")
        try folder.modelgen("generate")
        #expect(try folder.list("Ü").count == 3)
        try folder.modelgen("check")
    }
}
