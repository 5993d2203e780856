import Foundation

extension Constant {
    /// The least and the greatest of the numbers that a decimal from a literal stands for; nil for any other constant.
    ///
    /// Swift makes the literal `19.99` through a `Double`, as 19.98999999999999488. A store holds that where the app
    /// assigned a literal, and 19.99 where it read the number from text, so a filter takes the two as one.
    var literalBounds: (lower: Constant, upper: Constant)? {
        guard case .value(.decimal(let given)) = self, given.description.utf8.count > 15,
            let text = Double(given.description).map({ String(format: "%.15g", $0) }),
            let meant = Decimal(string: text), meant != given, Double(text).map({ Decimal($0) }) == given
        else { return nil }
        return (.value(.decimal(min(given, meant))), .value(.decimal(max(given, meant))))
    }
}
