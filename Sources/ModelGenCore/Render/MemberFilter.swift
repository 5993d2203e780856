/// Takes the members that the user declares out of what the user's own templates wrote.
///
/// The built-in templates never need it: the plan tells them what to leave out. But the plan cannot know a member that
/// only a user's template writes, and the manual promises that such a one gives way to a declaration too.
enum MemberFilter {
    static func removingDeclared(from code: [UInt8], of entity: EntityPlan) -> [UInt8] {
        let userClass = entity.userClass
        guard userClass.declaresMembers || !entity.needsFetchRequest else { return code }
        let file = SwiftFile(code, path: FilePath(entity.name.bare + GeneratedFile.propertiesSuffix))
        let declared = file.members(of: entity.name.bare).filter {
            userClass.replacement(for: $0) != nil || (!entity.needsFetchRequest && $0.title == "fetchRequest()")
        }
        return file.removing(
            declared.map { member in
                var range = file.lines(of: member)
                while let comment = file.line(before: range.lowerBound),
                    comment.drop(while: { $0 <= .space }).starts(with: "//".utf8)
                {
                    range = comment.startIndex..<range.upperBound
                }
                return range
            })
    }
}
