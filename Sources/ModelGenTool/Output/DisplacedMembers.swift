import ModelGenCore
import ModelGenSchema

/// Tells what `--adopt` takes out of the build when it puts a user's file aside.
enum DisplacedMembers {
    /// A warning for each declaration of `old` that `new` lacks, or has with another type or body.
    static func warnings(of old: SwiftFile, replacedBy new: SwiftFile) -> [Diagnostic] {
        let generated = UserClass.MemberIndex(new.declarations.flatMap(\.members))
        let adopted = Set(new.declarations.flatMap(\.inherited))
        var warnings = old.fault.map { [$0] } ?? []
        func warn(_ subject: String, _ fate: String, at declaration: Declaration) {
            warnings.append(
                .warning("\(subject) \(fate); move it to a file of yours to keep it", at: declaration.position))
        }
        for outer in old.declarations where outer.kind != .import && !outer.name.isEmpty {
            guard outer.kind == .extension else {
                warn(outer.title, "is not generated", at: outer)
                continue
            }
            for name in outer.inherited where !adopted.contains(name) {
                warn("the conformance of \(outer.name) to \(name)", "is not generated", at: outer)
            }
            for member in outer.members where !member.name.isEmpty {
                let namesakes = generated[member.name].filter { $0.title == member.title }
                // The level follows from an option, and is no edit of the user's.
                var leveled = member
                leveled.access = namesakes.first?.access ?? member.access
                guard !namesakes.contains(where: leveled.isEquivalent(to:)) else { continue }
                let fate = namesakes.isEmpty ? "is not generated" : "is generated differently"
                warn("\(outer.name).\(member.title)", fate, at: member)
            }
        }
        return warnings
    }
}
