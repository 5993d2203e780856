import ModelGenMustache
import ModelGenSchema

/// Turns a checked model into the text of its files.
///
/// It has the model planned, fills the templates from the plan, and puts the parts together as file pairs or as a single
/// file. It touches no file itself, and the same input always gives the same bytes, which `check` relies on.
package struct Generator {
    private let plan: ModelPlan
    private let header: String
    private let modelScope: MustacheValue
    private let templates: [String: MustacheTemplate]
    /// Whether templates of the user's may write members that the user declares too. See `MemberFilter`.
    private let filtersMembers: Bool
    private var renderer: MustacheRenderer

    /// There are no files if any diagnostic is an error.
    ///
    /// What `sources` declare is left out. `keepsDeclared` keeps their members in, to compare them with.
    package static func generate(
        _ model: ResolvedModel, options: GeneratorOptions, sources: UserSources = .none, keepsDeclared: Bool = false,
        history: History = History()
    ) -> (files: [GeneratedFile], diagnostics: [Diagnostic]) {
        let planned = Planner.plan(
            model, options: options, sources: sources, keepsDeclared: keepsDeclared, history: history)
        return generate(from: planned, keepsDeclared: keepsDeclared)
    }

    /// The same for a model that is planned already.
    static func generate(
        from planned: (plan: ModelPlan, diagnostics: [Diagnostic]), keepsDeclared: Bool = false
    ) -> (files: [GeneratedFile], diagnostics: [Diagnostic]) {
        let (plan, planDiagnostics) = planned
        let options = plan.options
        let templates = TemplateSet(custom: options.templates)
        let diagnostics = planDiagnostics + templates.diagnostics
        guard !diagnostics.hasErrors else { return ([], diagnostics) }
        var generator = Generator(
            plan: plan, templates: templates.templates, filtersMembers: !options.templates.isEmpty && !keepsDeclared)
        do {
            return (options.singleFile ? [try generator.singleFile()] : try generator.filePairs(), diagnostics)
        } catch {
            return ([], diagnostics + [templates.diagnostic(for: error)])
        }
    }

    private init(plan: ModelPlan, templates: [String: MustacheTemplate], filtersMembers: Bool) {
        self.plan = plan
        self.header = GeneratedHeader.generated(
            model: plan.name, templatesStamp: GeneratedHeader.templatesStamp(of: plan.options.templates))
        self.modelScope = TemplateContext.model.scope(of: plan)
        self.templates = templates
        self.filtersMembers = filtersMembers
        // Far more than any useful template needs, and little enough that a runaway one is stopped within seconds.
        let size = plan.model.entities.reduce(0) { $0 + $1.properties.count + 4 }
        self.renderer = MustacheRenderer(
            partials: templates, escaping: .none, maximumDepth: Limits.depth,
            budget: 2 * Limits.modelBytes + 10_000 * size)
    }

    private mutating func singleFile() throws(MustacheError) -> GeneratedFile {
        let hasSchema = plan.schemaName != nil
        // Room that is never used costs nothing, and growing would copy megabytes.
        var text = ""
        text.reserveCapacity(512 * plan.entities.reduce(4) { $0 + $1.entity.properties.count + 1 })
        func append(_ part: String) {
            text += "\n"
            text += part
        }
        text += try header + imports(modifier: hasSchema ? Self.reexport : visibleImport)
        if hasSchema { append(try part(.schema)) }
        for entity in entities {
            if entity.needsClass { append(try part(.class, of: entity)) }
            append(try part(.properties, of: entity))
        }
        return GeneratedFile(name: plan.fileStem + GeneratedFile.singleFileSuffix, contents: text)
    }

    private mutating func filePairs() throws(MustacheError) -> [GeneratedFile] {
        var files: [GeneratedFile] = []
        if plan.schemaName != nil {
            let text = try header + imports(modifier: Self.reexport) + "\n" + part(.schema)
            files.append(GeneratedFile(name: plan.fileStem + GeneratedFile.schemaSuffix, contents: text))
        }
        for entity in entities {
            if entity.needsClass { files.append(try classFile(of: entity)) }
            let text =
                try header + imports(modifier: entity.isLessVisible ? "" : visibleImport) + "\n"
                + part(.properties, of: entity)
            files.append(
                GeneratedFile(
                    name: entity.name.bare + GeneratedFile.propertiesSuffix, contents: text,
                    classFile: entity.userClass.declaration?.file))
        }
        return files
    }

    private mutating func classFile(of entity: EntityPlan) throws(MustacheError) -> GeneratedFile {
        // An import draws a warning if it is more visible than any use of it.
        let text =
            try imports(modifier: entity.extendsLibrary ? visibleImport : "", needsSPI: false) + "\n"
            + part(.class, of: entity)
        return GeneratedFile(
            name: entity.name.bare + GeneratedFile.classSuffix,
            contents: GeneratedHeader.classStub(text, model: plan.name),
            role: .classStub(className: entity.name.bare, superclass: entity.bareSuperclass))
    }

    /// An Objective-C class needs no code of ours but what the library asks for.
    private var entities: [EntityPlan] { plan.entities.filter { plan.schemaName != nil || !$0.userClass.isObjectiveC } }

    /// A filter's operators are invisible in a file that lacks the import, so the schema passes it on to the whole module.
    private static let reexport: String = "@_exported "

    /// What makes an import as visible as the declarations. A `package import` would make each bare import of that module
    /// an error, in the app's own files too.
    private var visibleImport: String { plan.options.access == .package ? Self.reexport : plan.options.access.modifier }

    /// An import with no level fails beside an app's `internal import`, an `internal` one fails beside a bare one, and a
    /// `public` one draws a warning unless it is used in public or exported. So where a level is needed, it is exported.
    ///
    /// The SPI is the part of the library that only generated code calls. A class file is the user's, and has no need of it.
    private mutating func imports(modifier: String, needsSPI: Bool = true) throws(MustacheError) -> String {
        let spi = needsSPI && plan.schemaName != nil ? "@_spi(Generated) " : ""
        let spelled = plan.needsImportLevel && modifier != "public " ? Self.reexport + "public " : modifier
        return try render(.imports, context: [modelScope, TemplateContext.file.scope(of: spi + spelled)])
    }

    private mutating func part(_ part: FilePart, of entity: EntityPlan? = nil) throws(MustacheError) -> String {
        let entityScope = entity.map { [TemplateContext.entity.scope(of: $0)] } ?? []
        return try render(part, context: [modelScope] + entityScope) { [filtersMembers] code in
            guard part == .properties, filtersMembers, let entity else { return code }
            return MemberFilter.removingDeclared(from: code, of: entity)
        }
    }

    private mutating func render(_ part: FilePart, context: [MustacheValue], filter: ([UInt8]) -> [UInt8] = { $0 })
        throws(MustacheError) -> String
    {
        guard let template = templates[part.rawValue] else { return "" }
        return BlankLineFilter.apply(to: filter(try renderer.render(template, context: context)))
    }
}
