import ModelGenCore
import ModelGenSchema

/// Finds the members that the user declares in place of generated ones.
enum RedundantDeclarations {
    /// Those that are just as the generator would write them.
    static func find(
        in sources: UserSources, model: ResolvedModel, options: GeneratorOptions
    ) -> [(entity: ResolvedEntity, declaration: Declaration)] {
        generatedMembers(for: sources, model: model, options: options).flatMap { plan, ours in
            plan.userClass.own.all.filter { ours[$0.name].contains(where: $0.isEquivalent(to:)) }.map {
                (plan.entity, $0)
            }
        }
    }

    /// A declaration of the user's, and the generated one whose place it takes.
    struct Replacement {
        let className: String
        let declared: Declaration
        let generated: Declaration
    }

    /// All of them, whether or not they differ.
    static func replacements(in sources: UserSources, model: ResolvedModel, options: GeneratorOptions) -> [Replacement]
    {
        generatedMembers(for: sources, model: model, options: options).flatMap { plan, ours in
            ours.all.compactMap { generated in
                plan.userClass.replacement(for: generated).map {
                    Replacement(className: plan.name.bare, declared: $0, generated: generated)
                }
            }
        }
    }

    /// What each class would get if the user declared none of its members. Nothing where the templates have errors.
    private static func generatedMembers(
        for sources: UserSources, model: ResolvedModel, options: GeneratorOptions
    ) -> [(EntityPlan, UserClass.MemberIndex)] {
        let files = Generator.generate(model, options: options, sources: sources, keepsDeclared: true).files
        let generated = Dictionary(grouping: files.flatMap { SwiftFile($0).declarations }, by: \.name)
        return Planner.plan(model, options: options, sources: sources).plan.entities.map {
            ($0, UserClass.MemberIndex((generated[$0.name.bare] ?? []).flatMap(\.members)))
        }
    }
}
