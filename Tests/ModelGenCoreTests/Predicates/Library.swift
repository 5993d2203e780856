import Foundation
@_spi(Generated) import ModelGenQuery

/// The model that every predicate here is written against.
enum Library {
    static let schema = _Schema(
        modelJSON: """
            { "version": 1, "name": "Library", "entities": [
              { "name": "Book",
                "attributes": [
                  { "name": "title", "type": "string", "optional": true },
                  { "name": "size", "type": "int32", "optional": true },
                  { "name": "price", "type": "decimal", "optional": true },
                  { "name": "weight", "type": "float", "optional": true },
                  { "name": "isLent", "type": "bool", "optional": true },
                  { "name": "date", "type": "date", "optional": true },
                  { "name": "token", "type": "uuid", "optional": true },
                  { "name": "extra", "type": "transformable", "optional": true },
                  { "name": "note", "type": "string", "optional": true, "transient": true } ],
                "relationships": [
                  { "name": "shelf", "destination": "Shelf", "inverse": "books", "optional": true },
                  { "name": "sequels", "destination": "Book", "toMany": true } ] },
              { "name": "Shelf",
                "attributes": [
                  { "name": "title", "type": "string", "optional": true },
                  { "name": "size", "type": "int32", "optional": true } ],
                "relationships": [ { "name": "books", "destination": "Book", "inverse": "shelf", "toMany": true } ] } ] }
            """
    )

    static let model: ResolvedModel = try! schema.model.get()

    static let book: ResolvedEntity = model.entity(named: "Book")!
    static let shelf: ResolvedEntity = model.entity(named: "Shelf")!

    /// Between them, every form of the grammar.
    static let samples: [String] = [
        "title BEGINSWITH[cd] 'a' AND NOT (size >= 0x10 || size == nil)",
        "SUBQUERY(shelf.books, $b, $b.size > size && ANY $b.sequels.title IN {\"x\", $NAME}).@count BETWEEN {1, $MOST}",
        "date < CAST(-1.5e3, \"NSDate\") OR sequels.@avg.price => 2.50 OR sequels[SIZE] <> 1",
        "NONE sequels.#size IN $SIZES and SELF != $OTHER and (title) LIKE '*\\'\\u00e9?' and isLent = YES",
    ]
}

func path(_ keys: String, scope: Int = 0) -> PropertyPath {
    PropertyPath(keys.split(separator: ".").map(String.init), scope: scope)
}

func test(_ keys: String, _ comparison: Comparison, _ value: StoredValue, _ options: TextOptions = []) -> Condition {
    .compare(.path(path(keys)), comparison, .constant(.value(value)), options)
}
