// The host sets the constant to more than its default.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 4
//! expect result = 10 13 10 24
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

//! set width = 6
[vk::constant_id(3)] const int width = 2;
static const uint doubled = 2 * width;
groupshared int tile[doubled + 1];
static int2 pairs[max(width / 2, 1)];

void fill<let N : int>(out int cells[N])
{
    for (int i = 0; i < N; i++) cells[i] = i * input[2];
}

[numthreads(1, 1, 1)]
void computeMain()
{
    int local[width];
    fill(local);
    fill(tile);
    for (int i = 0; i < pairs.getCount(); i++) pairs[i] = int2(local[2 * i + 1], tile[4 * i + 4]);
    put(local[input[5]]);
    put(tile.getCount());
    put(pairs[input[2]].x);
    put(pairs[2].y);
}
