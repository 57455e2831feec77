// A matrix may have more than four rows, a parameter may be a Ref, and a generic default may end in `>>`.
//! buffer data = 1 2 3 4 5 6
//! expect data = 42 -4 210 3 10 6
RWStructuredBuffer<float> data;

void twice(Ref<float> x) { x *= 2; }
struct Box<T, Held = vector<T, 2>> { Held held; }

[Differentiable] float total(matrix<float, 6, 2> m, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++) sum += m[i][0] * m[i][1];
    return sum;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    matrix<float, 6, 2> m;
    for (int i = 0; i < 6; i++) m[i] = float2(data[i], 2);
    var pair = diffPair(m);
    bwd_diff(total)(pair, int(data[5]), 1.0);
    Box<float> box = { (-m * 2)[int(data[4])] };
    data[3] = pair.d[2][1];
    data[2] = dot(m[4], float2(40, 5));
    twice(data[4]);
    data[1] = box.held.y;
    data[0] = total(m, int(data[5]));
}
