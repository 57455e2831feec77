// Only variables can be changed, and the message says why this is not one.
uniform float gain;
StructuredBuffer<float> inputs;
struct Counter
{
    int count;
    property int twice { get { return 2 * count; } }
    void bump() { count++; } //! error mark it [mutating]
    [mutating] void reset() { count = 0; }
}
void fill(out float x) { x = 1; }
void f(Counter counter, float2 v)
{
    let fixed = counter;
    fixed.count = 1; //! error `fixed` is a constant
    fixed.reset(); //! error `fixed` is a constant
    gain = 2; //! error shader parameter
    inputs[0] = 1; //! error read-only
    counter.twice = 2; //! error read-only
    v.xx = v; //! error names a component twice
    fill(v.x + 1); //! error only a variable
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
