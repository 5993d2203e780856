/// What the command line asks for.
struct ImportArguments {
    enum Action {
        case help
        case version
        case printModel(store: String)
        case copy(store: String, output: String)
    }

    struct UsageError: Error {
        let message: String
    }

    static let help: String = """
        usage: modelgen-import STORE OUT [--model MODEL]... [--accept-loss]
               modelgen-import STORE --print-model [--model MODEL]...

        Copies a Core Data or SwiftData store into a new modelgen store. STORE is only read.

        options:
          --model MODEL  Migrate the copy to this model: an .xcdatamodeld, an .xcdatamodel, or XML or JSON. Several are
                         merged. A store that caches no model is read with whichever version of them wrote it.
          --accept-loss  Go on where a value cannot be copied, such as one whose external file is missing.
          --print-model  Print the store's own model as JSON, and copy nothing. STORE may be a modelgen store too.
          --version      Print the version.
          -h, --help     Print this help.

        examples:
          modelgen-import Shop.sqlite shop.store --model Shop.xcdatamodeld
          modelgen-import default.store --print-model > Shop.model.json

        """

    private(set) var action: Action = .help
    private(set) var models: [String] = []
    private(set) var acceptsLoss: Bool = false

    init(_ words: [String]) throws(UsageError) {
        var rest = words[...]
        var files: [String] = []
        var printsModel = false
        while let word = rest.popFirst() {
            switch word {
            case "-h", "--help":
                return
            case "--version":
                action = .version
                return
            case "--print-model":
                printsModel = true
            case "--accept-loss":
                acceptsLoss = true
            case "--model":
                guard let path = rest.popFirst() else { throw UsageError(message: "--model needs a path") }
                models.append(path)
            case "--":
                files += rest
                rest = []
            case _ where word.hasPrefix("--model="):
                models.append(String(word.dropFirst("--model=".count)))
            case _ where word.hasPrefix("-"):
                throw UsageError(message: "there is no option \(word)")
            default:
                files.append(word)
            }
        }
        guard files.count == (printsModel ? 1 : 2), !(files + models).contains("") else {
            throw UsageError(message: printsModel ? "name one store" : "name the store, and the file to make")
        }
        action = printsModel ? .printModel(store: files[0]) : .copy(store: files[0], output: files[1])
    }
}
