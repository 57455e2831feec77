// A derivative that would have reached an output must not vanish unannounced.
RWStructuredBuffer<float> result;
static float last;
struct Plain { float value; }
float plain(float x) { return x; }
void plainOut(float x, out float y) { y = x; }
[Differentiable] void stores(float x)
{
    Plain holder;
    result[0] = x; //! error cannot hold one
    last = 2 * x; //! error cannot hold one
    holder.value = x; //! error cannot hold one
    result[1] = detach(x);
}
[Differentiable] void calls(float x, bool flag, out float a, out float b, out float c)
{
    float carried = 0;
    a = 0;
    for (int i = 0; i < 2; i++)
    {
        a += plain(carried); //! error `plain` is not differentiable
        carried = x;
    }
    plainOut(x, b); //! error `plainOut` is not differentiable
    // None of these has a derivative to lose, or leads anywhere with it.
    c = plain(result[0]) + no_diff plain(x) + (plain(x) > 0 ? 1 : 0);
    float unused = plain(x);
    carried = detach(x);
    c += plain(carried);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
