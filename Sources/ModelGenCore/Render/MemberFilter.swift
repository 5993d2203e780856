/// Takes the members that the user declares out of a class's generated extension.
///
/// It works on what the templates wrote, and not on the plan, so that it holds for a user's templates too: they may write
/// `fetchRequest()` or any other member in their own way, and may need every property for a list of their own.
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
