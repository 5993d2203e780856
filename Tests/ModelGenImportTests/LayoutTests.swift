import ModelGenImport
import Testing

@Suite struct LayoutTests {
    /// `Zebra` has a lower number than `Cat`, since it is below `Beast`.
    private let animals =
        entity("Animal") + entity("Beast", parent: "Animal")
        + entity("Zebra", parent: "Beast", [attribute("size", "int32")])
        + entity("Cat", parent: "Animal", [attribute("size", "int32")])

    private func sizes(rows: String) throws -> Fixture {
        try Fixture(
            animals, sql: "CREATE TABLE ZANIMAL (…, ZSIZE INTEGER, ZSIZE1 INTEGER); INSERT INTO ZANIMAL VALUES " + rows)
    }

    @Test(arguments: [
        "(1, 3, 1, 200, 0), (2, 4, 1, 0, 30)",
        // In the order of the names, which the rows show.
        "(1, 3, 1, NULL, 200), (2, 4, 1, 30, NULL)",
    ])
    func siblingsAttributesOfOneNameStayApart(rows: String) throws {
        let store = try sizes(rows: rows).imported()
        #expect(try store.values("Zebra", "size") == [Int32(200)])
        #expect(try store.values("Cat", "size") == [Int32(30)])
        #expect(store.report.findings == [])
    }

    @Test func columnsThatTheRowsContradictAreRefused() throws {
        try sizes(rows: "(1, 3, 1, 1, NULL), (2, 4, 1, 2, NULL)").expectRefusal(.unknownLayout, naming: "ZSIZE1")
    }

    @Test(arguments: [("ZNAME2", "ZNAME1"), ("ZNAME1", "ZNAME11")])
    func aNumberedColumnMayMeetANameThatEndsInADigit(second: String, digit: String) throws {
        let store = try Fixture(
            entity("A") + entity("B", parent: "A", [attribute("name")])
                + entity("C", parent: "A", [attribute("name"), attribute("name1")]),
            sql: """
                CREATE TABLE ZA (…, ZNAME VARCHAR, \(second) VARCHAR, \(digit) VARCHAR);
                INSERT INTO ZA VALUES (1, 3, 1, NULL, 'second', 'digit')
                """
        ).imported()
        #expect(try store.values("C", "name") + store.values("C", "name1") == ["second", "digit"])
    }

    @Test func aStaleNameGivesWayToTheNumber() throws {
        let fixture = try sizes(rows: "(1, 3, 1, 200, NULL)")
        try fixture.run("UPDATE Z_PRIMARYKEY SET Z_NAME = 'Horse' WHERE Z_ENT = 3")
        #expect(try fixture.imported().values("Zebra", "size") == [Int32(200)])
    }

    @Test(arguments: [
        ("CREATE TABLE ZSECRET (Z_PK INTEGER PRIMARY KEY)", "the table ZSECRET"),
        ("ALTER TABLE ZANIMAL ADD COLUMN ZSIZE2 INTEGER", "the column ZANIMAL.ZSIZE2"),
        ("ALTER TABLE ZANIMAL DROP COLUMN ZSIZE1", "ZSIZE1 for Cat.size"),
        ("DROP TABLE ZANIMAL; CREATE VIEW ZANIMAL AS SELECT 1 AS Z_PK, 1 AS Z_ENT", "no table ZANIMAL"),
        ("UPDATE Z_PRIMARYKEY SET Z_SUPER = 1 WHERE Z_ENT = 3", "Zebra"),
    ])
    func whatIsUnexplainedIsRefused(change: String, words: String) throws {
        let fixture = try sizes(rows: "(1, 3, 1, 200, NULL)")
        try fixture.run(change)
        try fixture.expectRefusal(.unknownLayout, naming: words)
    }

    @Test func aMissingJoinTableOrOrderIsRefused() throws {
        let model =
            entity("A", [], [link("bs", to: "B", inverse: "as", "ordered")])
            + entity("B", [], [link("as", to: "A", inverse: "bs", "many")])
        let fixture = try Fixture(model, sql: "CREATE TABLE ZA (…); CREATE TABLE ZB (…)")
        try fixture.expectRefusal(.unknownLayout, naming: "no table or column holds A.bs")
        try fixture.run("CREATE TABLE Z_1BS (Z_1AS INTEGER, Z_2BS INTEGER)")
        try fixture.expectRefusal(.unknownLayout, naming: "the order of A.bs")
    }

    @Test func bookkeepingIsPassedOver() throws {
        let fixture = try sizes(rows: "(1, 3, 1, 200, NULL)")
        try fixture.run(
            """
            CREATE TABLE ACHANGE (Z_PK); CREATE TABLE ANSCKRECORDMETADATA (Z_PK); ANALYZE;
            INSERT INTO Z_PRIMARYKEY VALUES (16001, 'CHANGE', 0, 0);
            CREATE VIRTUAL TABLE Z_Animal_bySize USING RTREE (Z_PK, ZSIZE_MIN, ZSIZE_MAX);
            CREATE TRIGGER Z_DA_X AFTER INSERT ON ZANIMAL BEGIN SELECT NSCoreDataDATriggerUpdatedAffectedObjectValue(1); END
            """)
        let store = try fixture.imported()
        #expect(store.report.description == "Copied 1 object.\nCloudKit: tables of CloudKit's state, left out: 1")
    }
}
