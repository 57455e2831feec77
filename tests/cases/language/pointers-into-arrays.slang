// A pointer to an element of a buffer or of groupshared memory can be moved to another element.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 5
//! expect result = 17 4 5 8 22
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

//! buffer cells:int = 10 11 12 13
//! buffer words:int = 20 21 22 23
RWStructuredBuffer<int> cells;
uniform int* words;
groupshared int2 tile[4];

void addToNext(int* at, int amount) { InterlockedAdd(at[1], amount); }

[numthreads(1, 1, 1)]
void computeMain()
{
    addToNext(&cells[input[1]], 5);
    put(cells[2]);
    let corner = &tile[input[1]];
    corner[2] = int2(3, 4);
    storeCoherent<4, MemoryScope.Workgroup>(corner - 1, int2(5, 6));
    put(tile[3].y);
    put(tile[0].x);
    storeCoherent<4, MemoryScope.Device>((int2*)words, int2(7, 8));
    put(loadCoherent<4, MemoryScope.Device>((int3*)words + input[0]).y);
    put(loadCoherent<4, MemoryScope.Device>(words + 2));
}
