import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenCore
@testable import ModelGenTool

@Suite struct SwiftReaderTests {
    private static let sample = ##"""
        #!/usr/bin/env swift
        @_exported import struct Foundation.Date
        import CoreData
        /* class Commented { /* nested } */ */
        let text = "class Quoted { \("inner \(#keyPath(Note.folder.name)) }") \" {"
        let raw = #"\(never) " } \#(1 + (2)) "#, quote = #"""#
        let lines = """
            " } "" \""" \(text)
            """
        let patterns = [/[{"]\//, #/ } " /#], half = 4 / 2 / (1), divide = [1].reduce(1, /)
        typealias Key = Swift.String

        @objc(Note) public final class `Note`: App.Base<Int>, @unchecked Sendable, Named & Dated {
            @NSManaged public private(set) var title: String!; @NSManaged var a, b: Int32
            @objc(isOn)
            @NSManaged
            var on: Dictionary<String, [Int]>? // } trailing
            @Clamped<Int>(0...9) var rating: Int = 0 < 1 ? 1 : 2
            lazy var made = Dictionary<String, Int>()
            var computed: (Int) -> Void { { _ in } }
            class func make<T: Equatable>(_ x: T, in context: Context = .init(a: 1, b: 2)) throws -> Self { open(x) }
            convenience init?(context: Context) { nil }
            struct Inner { var hidden: Int }
            #if os(iOS)
                var phone: Int { 1 }
            #elseif false
                var never: Int { 1 }
            #else
                var desk: Int { 1 }
            #endif
            subscript(i: Int) -> Int { i }
        }
        public extension Note {
            var open: Bool { true }
            fileprivate static let `default` = 1
        }
        #Preview { Text("}") }
        """##

    private func read(_ text: String, name: String = "A.swift") -> SwiftFile {
        SwiftFile(Array(text.utf8), path: FilePath(name))
    }

    @Test(arguments: ["\n", "\r\n", "\r"]) func declarationsAreFoundAmongAllThatCanHideThem(lineEnd: String) throws {
        let file = read(Self.sample.replacing("\n", with: lineEnd))
        #expect(file.fault == nil)
        #expect(file.declarations.filter(\.declaresType).map(\.name) == ["Key", "Note"])
        #expect(file.declarations.filter { $0.kind == .import }.map(\.name) == ["Foundation.Date", "CoreData"])
        let note = try #require(file.declarations.first { $0.kind == .class })
        #expect(note.inherited == ["Base", "Sendable", "Named", "Dated"])
        #expect(note.position.line == 13)
        #expect(
            file.members(of: "Note").map { "\($0.access) \($0.title) \($0.type ?? "-")" } == [
                "public title String!", "internal a Int32", "internal b Int32", "internal on Dictionary<String,[Int]>?",
                "internal rating Int", "internal made -", "internal computed (Int)->Void", "internal make(_:in:) Self",
                "internal init(context:) -", "internal Inner -", "internal phone Int", "internal desk Int",
                "internal subscript -", "public open Bool", "fileprivate default -",
            ])
        #expect(note.members.filter(\.isEntangled).map(\.name) == ["a", "b", "phone", "desk"])
        #expect(note.members.filter(\.isStored).map(\.name) == ["rating", "made"])
        #expect(
            note.members.filter { $0.setterAccess != nil }.map(\.name) == ["title", "a", "b", "on", "rating", "made"])
        #expect(note.members[3].selector == "isOn")
        #expect(file.keyPaths.map(\.names) == [["Note", "folder", "name"]])
    }

    @Test(arguments: [
        ("class A {\n", 1, "never closed"), ("\n}", 2, "closes nothing"),
        ("\n\nlet a = \"x\n\"", 3, "string never ends"),
        ("/* /* */", 1, "comment never ends"), ("\n<<<<<<< HEAD\n", 2, "merge-conflict"), ("c\0l\0", 1, "UTF-16"),
    ])
    func whatCannotBeSwiftIsNamedAtItsLine(text: String, line: Int, reason: String) throws {
        let fault = try #require(read(text).fault)
        #expect(fault.position?.line == line)
        #expect(fault.message.contains(reason))
    }

    @Test func aNoBreakSpaceIsASpace() {
        #expect(read("class\u{A0}Café { var\u{A0}é: Int }").members(of: "Café").map(\.name) == ["é"])
    }

    @Test func aHeaderGivesItsClassesButNotItsCategories() {
        let header =
            "// @interface No : A\n/* @interface Nor : A */ @class C;\n@interface Pet : _Pet <P>\n@end\n@interface Pen (X)"
        let classes = read(header, name: "Pet.h").declarations
        #expect(classes.map { "\($0.name) \($0.inherited) \($0.position.line)" } == [#"Pet ["_Pet"] 3"#])
    }

    /// Were any of these quadratic, or read by recursion, the test would not end.
    @Test(arguments: [
        "(", "{ class A ", "\"\\(", "/*", "#", "(/a", "@a<", "public ", "var a,", "#if a\n", "#keyPath(", "a<",
    ])
    func longRepetitionsAreReadToTheirEnd(piece: String) {
        let file = read("class First {}\n" + String(repeating: piece, count: 20_000))
        #expect(file.declarations.first?.name == "First")
    }

    /// `MODELGEN_FUZZ_SECONDS` makes it a long run, of that many seconds.
    @Test func damagedSourceIsReadWithoutATrap() throws {
        let seconds = ProcessInfo.processInfo.environment["MODELGEN_FUZZ_SECONDS"].flatMap(Double.init) ?? 0
        let tokens =
            ##"{ } ( ) [ ] < > " """ #" "# \( \ /* */ // / #/ /# ` @ # #if #else #endif ; , : = -> class var func init"##
            .split(separator: " ").map(String.init) + ["\n", "\r", "extension Note {", "@interface ", "#keyPath("]
        let reference = try SwiftCompiler.sources(in: "Tests/Reference/Cases").prefix(8).map {
            try Data(contentsOf: $0)
        }
        let seeds = [[UInt8]](repeating: Array(Self.sample.utf8), count: 8) + reference.map { Array($0.prefix(2_000)) }
        var random = SeededGenerator(seed: 13)
        var bytes: [UInt8] = []
        var count = 0
        let end = ContinuousClock.now + .seconds(seconds)
        while count < 1_000 || ContinuousClock.now < end {
            // Damage builds up over a few rounds.
            bytes = random.mutated(count % 4 == 0 ? seeds[count / 4 % seeds.count] : bytes, tokens: tokens)
            let file = SwiftFile(bytes, path: FilePath(count % 16 == 15 ? "A.h" : "A.swift"))
            let members = file.declarations.flatMap(\.members)
            let cut = members.map(file.lines)
            if !zip(members, cut).allSatisfy({
                $1.lowerBound <= $0.range.lowerBound && $0.range.upperBound <= $1.upperBound
            })
                || file.removing(cut).count + (cut.map(\.count).max() ?? 0) > bytes.count
                || members.contains(where: { $0.isEquivalent(to: $0) == $0.isEntangled || $0.isStored && $0.isManaged })
            {
                Issue.record("input \(count): \(String(decoding: bytes, as: UTF8.self))")
                return
            }
            count += 1
        }
        if seconds > 0 { print("Fuzzed \(count) inputs in \(Int(clock()) / Int(CLOCKS_PER_SEC)) s of CPU time.") }
    }

    @Test(arguments: ["1", "[1, 2]", #"Point(x: "\(1)")"#])
    func aHugeArrayTakesFewTokensAndHidesNothingAfterIt(element: String) {
        let text = "let data = [" + String(repeating: element + ", ", count: 10_000) + "]\nclass After {}"
        #expect(SwiftLexer(Array(text.utf8)).tokens.count < 5000)
        let file = SwiftFile(Array(text.utf8), path: FilePath("Data.swift"))
        #expect(file.fault == nil)
        #expect(file.declarations.map(\.name) == ["data", "After"])
    }
}
