// A word that has no effect says so, unless a pragma turns that off.
//! compiles
[__AttributeUsage(_AttributeTargets.Var)] struct LabelAttribute { int id; }
[Label(1)] RWStructuredBuffer<int> result;
[Colour] static int plain; //! warning [Colour] means nothing, and is ignored
[numthreads(1, 1, 1)] struct Misplaced { int x; } //! warning [numthreads] means nothing here
struct Flagged { volatile RWStructuredBuffer<int> flags; } //! warning `volatile` is ignored here

#pragma warning(push)
#pragma warning(disable : 31000 missing-return)
[Quiet] int unfinished() {}
#pragma warning(pop)
#pragma warning(suppress : unknown-attribute)
[Quiet] void first() {}
[Loud] void second() {} //! warning [Loud] means nothing
#pragma warning(pop) //! warning this is ignored

[Shader64BitIndexing] void unreached() {}

[numthreads(1, 1, 1)]
void computeMain()
{
    [unrol] for (int i = 0; i < 2; i++) result[i] = i; //! warning did you mean [unroll]
    [MaxIters(2)] if (result[2] > 0) result[2] = 0; //! warning [MaxIters] means nothing here
}
