// What has only a setter cannot be read.
struct Sink { __subscript(int i) -> float { set {} } }
[Differentiable] float f(Sink sink, float x) { return sink[0] * x; } //! error has no `get`

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { f(Sink(), 1); }
