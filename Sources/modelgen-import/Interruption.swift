import Foundation

/// Turns Control-C and `kill` into an error, so that the import removes its draft before the process ends.
struct Interruption: Error {
    /// The signal that came, or 0. A handler may do no more than set such a variable.
    private nonisolated(unsafe) static var received: sig_atomic_t = 0

    /// A second signal ends the process at once.
    static func listen() {
        for number in [SIGINT, SIGTERM] {
            signal(number) { number in
                Interruption.received = number
                signal(number, SIG_DFL)
            }
            // A program that starts this one from a dispatch queue hands down that thread's blocked signals.
            var set = sigset_t()
            sigemptyset(&set)
            sigaddset(&set, number)
            sigprocmask(SIG_UNBLOCK, &set, nil)
        }
    }

    static func check() throws(Interruption) {
        if received != 0 { throw Interruption() }
    }

    /// Ends the process by the signal that came, if one did, as a shell expects.
    static func resume() {
        if received != 0 { raise(received) }
    }
}
