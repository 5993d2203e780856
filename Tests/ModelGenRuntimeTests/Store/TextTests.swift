import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Composing, folding, `LIKE` and regular expressions.
@Suite struct TextTests {
    private static func entities(pattern: String? = nil) -> String {
        let rule = pattern.map { #", "pattern": \#($0.debugDescription)"# } ?? ""
        return #"{"name": "Doc", "unique": [["text"]], "attributes": [{"name": "text", "type": "string"\#(rule)}]}"#
    }

    private func store(_ texts: [String], pattern: String? = nil) throws -> ManagedObjectContext {
        let model = ManagedObjectModel(entities: Self.entities(pattern: pattern))
        let context = try PersistentContainer(model: model).newContext()
        for text in texts { try context.make("Doc", ["text": text]) }
        return context
    }

    private func count(
        _ comparison: Comparison, _ text: String, _ options: TextOptions = [], in context: ManagedObjectContext
    ) throws -> Int {
        var request = FetchSpecification()
        request.entityName = "Doc"
        request.condition = .compare(
            .path(PropertyPath(["text"])), comparison, .constant(.value(.string(text))), options)
        return try context.count(EntityRequest<ManagedObject>(request))
    }

    @Test func whatIsReadEqualsWhatWasSaved() throws {
        let texts = [
            "\u{10041}\u{323}", "\u{20041}\u{301}", "\u{10415}\u{308}", "\u{11099}\u{110BA}", "葛\u{E0100}",
            "\u{1100}\u{1161}\u{11A7}", "\u{1D15F}\u{F81}", "\u{FEFF}e\u{301}", "a\0e\u{301}", "A\u{323}",
        ]
        let saved = try EvolvingStore(Self.entities()) { for text in texts { try $0.make("Doc", ["text": text]) } }
        let context = try saved.open(Self.entities())
        #expect(try context.column("Doc", "text") == texts)
        for text in texts { #expect(try count(.equal, text, in: context) == 1) }
    }

    /// Release 1 stored what Foundation composes, and filters and unique keys compare those bytes.
    @Test func textHasTheBytesThatFormat1StoresHold() {
        let ranges = [0xC0...0x24F, 0x370...0x6FF, 0x900...0xDFF, 0x1E00...0x22FF, 0x3040...0x30FF, 0xAC00...0xAC40]
        let letters = ranges.joined().compactMap(Unicode.Scalar.init).filter { ($0.properties.age?.major ?? 99) < 14 }
        let differing = letters.flatMap { ["\($0)", "\($0)\u{301}", "\($0)\u{308}\u{323}"] }.filter { text in
            [text, text.decomposedStringWithCanonicalMapping].contains {
                !$0.composed.utf8.elementsEqual($0.precomposedStringWithCanonicalMapping.utf8)
            }
        }
        #expect(differing == [])
    }

    @Test(arguments: [
        ("\u{10041}\u{301}e\u{301}", "\u{10041}\u{301}\u{E9}"), ("\u{11099}\u{110BA}", "\u{1109A}"),
        ("\u{FEFF}a\0e\u{301}", "\u{FEFF}a\0\u{E9}"), ("\u{1100}\u{1161}\u{11A8}", "\u{AC01}"),
        ("\u{2F800}", "\u{4E3D}"), ("\u{304B}\u{3099}", "\u{304C}"), ("\u{438}\u{306}", "\u{439}"),
        ("\u{105D2}\u{323}\u{307}", "\u{105C9}\u{323}"), ("e\u{897}\u{323}", "\u{1EB9}\u{897}"),
    ])
    func textIsComposed(text: String, stored: String) {
        #expect(Array(text.composed.utf8) == Array(stored.utf8))
        let long = String(repeating: text, count: 1500)
        #expect(long.composed.utf8.elementsEqual(String(repeating: stored, count: 1500).utf8))
    }

    @Test func charactersThatAreNewerThanICUAreComposedAsSwiftDoes() {
        let recent = (0x300...0x1FFFF).compactMap(Unicode.Scalar.init).filter { $0.properties.age?.major ?? 0 >= 16 }
        let marks = recent.filter { $0.properties.canonicalCombiningClass != .notReordered }
        let older = Array("eé\u{323}\u{301}\u{307}\u{5B0}".unicodeScalars)
        let pairs = Composing.recentPairs.sorted { $0.key < $1.key }.map { [$0.key] + $0.value }
        var random = SeededGenerator(seed: 1)
        for pair in pairs.map({ $0.compactMap(Unicode.Scalar.init) }) where recent.contains(pair[0]) {
            #expect((String(pair[1]) + String(pair[2])).composed.unicodeScalars.map(\.value) == [pair[0].value])
            let pools = [pair, pair, marks, older]
            let texts = (0..<60).map { _ in
                let scalars = (0..<3).compactMap { _ in
                    pools.randomElement(using: &random)?.randomElement(using: &random)
                }
                return String(String.UnicodeScalarView(scalars))
            }
            let bytes = texts.map { Array($0.composed.utf8) }
            #expect(Set(bytes).count == Set(texts).count)
            #expect(texts.map(\.composed) == texts)
        }
    }

    @Test func whatSkipsComposingNeedsNone() {
        let skipped = Composing.alwaysComposed.joined().compactMap(Unicode.Scalar.init)
        #expect(skipped.filter { $0.properties.canonicalCombiningClass != .notReordered } == [])
        #expect(skipped.filter(\.properties.isFullCompositionExclusion) == [])
        // Whatever combines with the character before it is a later part of some decomposed character.
        let all = (0xC0...0x1FFFF).compactMap(Unicode.Scalar.init)
        let later = Set(all.flatMap { String($0).decomposedStringWithCanonicalMapping.unicodeScalars.dropFirst() })
        #expect(later.intersection(skipped) == [])
    }

    @Test(arguments: [
        ("كِتَاب", "كتاب"), ("שָׁלוֹם", "שלום"), ("กี", "ก"), ("कु", "क"), ("Crème", "Creme"), ("й", "и"), ("👍🏽", "👍"),
        ("が", "か"), ("آ", "ا"), ("한", "하"), ("ø", "o"),
    ])
    func diacriticsAreIgnoredAsFoundationIgnoresThem(marked: String, bare: String) throws {
        let expected = marked.range(of: bare, options: .diacriticInsensitive) == nil ? 0 : 1
        for comparison in [Comparison.equal, .contains, .hasPrefix, .hasSuffix, .like, .matches] {
            #expect(try count(comparison, bare, .diacriticInsensitive, in: store([marked])) == expected)
            #expect(try count(comparison, marked, .diacriticInsensitive, in: store([bare])) == expected)
        }
    }

    @Test func aLongTextFoldsAsItsPartsDo() {
        let text = String(repeating: "Straße É كِ", count: 700)
        #expect(text.folded([.caseInsensitive, .diacriticInsensitive]) == String(repeating: "strasse e ك", count: 700))
        #expect(text.canonical == String(repeating: "strasse e كِ", count: 700))
    }

    @Test func likeAgreesWithARegularExpressionOnAllShortInputs() throws {
        func words(of parts: [String], upTo length: Int) -> [String] {
            length == 0 ? [""] : [""] + words(of: parts, upTo: length - 1).flatMap { word in parts.map { word + $0 } }
        }
        let texts = words(of: ["a", "é", "x\u{301}"], upTo: 4)
        for pattern in words(of: ["a", "é", "*", "?"], upTo: 4) {
            let expression = try WholePattern(pattern.replacing("*", with: ".*").replacing("?", with: "\\X"))
            let like = LikePattern(pattern)
            #expect(try texts.filter { try like.matches($0) != expression.matches($0) } == [], "\(pattern)")
        }
    }

    @Test func likeTakesEscapesAndLineBreaks() {
        #expect(LikePattern(#"a\*\?\\"#).matches(#"a*?\"#))
        #expect(!LikePattern(#"a\*"#).matches("ab"))
        #expect(LikePattern("a*b?c").matches("a\n\nb\r\nc"))
    }

    @Test func likeNeverGivesUp() throws {
        let context = try store(["Invoice is overdue. " + String(repeating: "the other terms apply. ", count: 2000)])
        #expect(try count(.like, "*o*e*overdue*", in: context) == 1)
        #expect(try count(.like, "*o*e*e*?*paid*", in: context) == 0)
    }

    @Test func anEngineThatRunsOutOfStackFailsTheFetchAndTheSave() throws {
        let context = try store([String(repeating: "terms apply. ", count: 40_000)], pattern: "(.|\\n)*")
        let fetching = #expect(throws: (any Error).self) { try count(.matches, "(.|\\n)*", in: context) }
        #expect("\(fetching as Any)".contains("gave up"))
        let saving = #expect(throws: ValidationError.self) { try context.save() }
        #expect(saving?.description.contains("gave up") == true)
        #expect(try count(.matches, "(?s).*", in: context) == 1)
    }

    @Test func anEngineThatRunsOutOfTimeThrows() throws {
        let pattern = try WholePattern("(a+)+b|a*")
        #expect(throws: ModelError.self) { try pattern.matches(String(repeating: "a", count: 60)) }
    }

    @Test(arguments: [
        ("(?x) a # b", "a", "a # b"), (#"\Qa)"#, "a)", "a"), ("a|ab", "ab", "abc"), ("", "", "a"), ("a+", "a", ""),
        (#"(a)\1"#, "aa", "a"), ("a$", "a", "a\n"),
    ])
    func aPatternMeansWhatItDoesAlone(pattern: String, match: String, miss: String) throws {
        #expect(try WholePattern(pattern).matches(match))
        #expect(try !WholePattern(pattern).matches(miss))
    }

    @Test(arguments: ["a)|(b", "a)(b", "(", "a\\", #"\1"#]) func aMalformedPatternIsRefused(pattern: String) {
        #expect(throws: ModelError.self) { try WholePattern(pattern) }
    }

    @Test func aStoreThatRecordsAMalformedPatternOpensWithACorrectedModel() throws {
        let saved = try EvolvingStore(Self.entities(pattern: "a|c")) { try $0.make("Doc", ["text": "a"]) }
        let recorded = try saved.open(Self.entities(pattern: "a|c")).sql(
            "UPDATE _modelgen SET value = replace(value, 'a|c', 'a)|(b') WHERE name = 'model' RETURNING value")
        #expect(recorded.first?.contains("a)|(b") == true)
        #expect(try saved.open(Self.entities(pattern: "a|b")).column("Doc", "text") == ["a"])
    }

    @Test func eachOfSQLitesWordingsOfItsDepthLimitIsKnown() {
        let messages = [
            "parser stack overflow", "Recursion limit", "Expression tree is too large (maximum depth 1000)",
        ]
        for message in messages { #expect(SQLiteError(status: 1, message: message).isNestedTooDeeply) }
        #expect(!SQLiteError(status: 1, message: "no such table: Recursion limit").isNestedTooDeeply)
    }
}
