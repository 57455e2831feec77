// What the cases of this folder write their answers with.

RWStructuredBuffer<float> result;
static uint written = 0;

void put(float value) { result[written++] = value; }
void put(bool value) { put(value ? 1.0 : 0.0); }
void put<let N : int>(vector<float, N> values)
{
    for (int i = 0; i < N; i++) put(values[i]);
}

/// The same number, but not until run time: the buffer's last element stays zero.
[TreatAsDifferentiable] float late(float value) { return value + result[result.getCount() - 1]; }
int late(int value) { return value + int(late(0.0)); }
