// Members and conformances added to built-in, generic and constrained types.
//! buffer result zeros 6
import imports.output;

interface IWeighed { float weight(); }
extension float : IWeighed { float weight() { return this; } }
extension<T : IWeighed, let N : int> T[N] : IWeighed
{
    float weight() { float sum = 0; for (int i = 0; i < N; i++) sum += this[i].weight(); return sum; }
}
extension<T : IWeighed> T { float doubled() { return 2 * weight(); } }
struct Crate { float mass; }
extension Crate : IWeighed
{
    __init(int count, float each) { mass = count * each; }
    float weight() { return mass; }
    float doubled() { return -1; }
    [mutating] void empty() { mass = 0; }
}
extension<let N : int> vector<float, N> { property float last { get { return this[N - 1]; } } }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    float nested[2][2] = { 1, 2, 3, 4 };
    Crate crate = Crate(3, 2);
    put(nested.doubled()); put(crate.weight()); put(crate.doubled()); put(float3(1, 2, 3).last);
    //! expect result = 20 6 -1 3
    crate.empty();
    put(crate.weight());
    //! expect result = 0
}
