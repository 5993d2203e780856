/// The first contract between generated code and a back end, which each generated schema adopts.
///
/// Code from a newer generator names a later contract, and so fails to compile here with that name in the error.
public protocol ModelGenContract1 {}

/// The second contract, in which generated code names each property by its key instead of by its slot.
public protocol ModelGenContract2 {}
