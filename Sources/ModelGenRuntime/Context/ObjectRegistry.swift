/// The live objects of a graph by key. It does not keep them alive: each removes itself when it goes.
///
/// Keys are handed out in runs, and rows are mostly read in their order, so neighbours share a page, and most calls
/// need no hashing.
///
/// An object whose `deinit` has begun is never handed out. Its row counts as not loaded, so a new object can take its
/// place before it has removed itself.
struct ObjectRegistry: ~Copyable {
    private typealias Slots = UnsafeMutablePointer<Unmanaged<ManagedObject>?>

    private struct Page {
        var count: Int
        let slots: Slots
    }

    private static var pageBits: Int64 { 5 }
    private static var pageSize: Int { 1 << Int(pageBits) }

    private var pages: [Int64: UnsafeMutablePointer<Page>] = [:]
    /// The page used last. It stays when it is empty, so that one short-lived object after another allocates nothing.
    private var recent: (number: Int64, page: UnsafeMutablePointer<Page>)?

    deinit {
        for page in pages.values { Self.free(page) }
    }

    subscript(key: Int64) -> ManagedObject? {
        let number: Int64 = key >> Self.pageBits
        let page: UnsafeMutablePointer<Page>? = recent?.number == number ? recent?.page : pages[number]
        guard let object = page?.pointee.slots[Self.index(of: key)]?.takeUnretainedValue() else { return nil }
        return object.isDeinitializing ? nil : object
    }

    /// Every object, in no order.
    var objects: [ManagedObject] {
        pages.keys.flatMap { number in (0..<Int64(Self.pageSize)).compactMap { self[number << Self.pageBits + $0] } }
    }

    /// How many pages are allocated.
    var pageCount: Int { pages.count }

    mutating func insert(_ object: ManagedObject) {
        let page = page(of: object.key)
        let slot = page.pointee.slots + Self.index(of: object.key)
        if slot.pointee == nil { page.pointee.count += 1 }
        slot.pointee = .passUnretained(object)
    }

    mutating func remove(_ object: ManagedObject) {
        let page = page(of: object.key)
        let slot = page.pointee.slots + Self.index(of: object.key)
        guard slot.pointee?.toOpaque() == Unmanaged.passUnretained(object).toOpaque() else { return }
        slot.pointee = nil
        page.pointee.count -= 1
    }

    private static func index(of key: Int64) -> Int { Int(key & Int64(pageSize - 1)) }

    private mutating func page(of key: Int64) -> UnsafeMutablePointer<Page> {
        let number: Int64 = key >> Self.pageBits
        if let recent {
            if recent.number == number { return recent.page }
            if recent.page.pointee.count == 0 {
                pages[recent.number] = nil
                Self.free(recent.page)
            }
        }
        let page: UnsafeMutablePointer<Page> = pages[number] ?? newPage(number)
        recent = (number, page)
        return page
    }

    private mutating func newPage(_ number: Int64) -> UnsafeMutablePointer<Page> {
        let slots: Slots = .allocate(capacity: Self.pageSize)
        slots.initialize(repeating: nil, count: Self.pageSize)
        let page: UnsafeMutablePointer<Page> = .allocate(capacity: 1)
        page.initialize(to: Page(count: 0, slots: slots))
        pages[number] = page
        return page
    }

    private static func free(_ page: UnsafeMutablePointer<Page>) {
        page.pointee.slots.deallocate()
        page.deallocate()
    }
}
