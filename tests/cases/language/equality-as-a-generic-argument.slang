// `==` may stand among generic arguments, and between two comparisons.
//! buffer result:int = 1 2 0
//! expect result:int = 10 1 0
RWStructuredBuffer<int> result;

int digits<let tens : bool, let ones : bool>() { return 10 * int(tens) + int(ones); }

[numthreads(1, 1, 1)]
void computeMain()
{
    int a = result[0], b = result[1];
    result[0] = digits<2 == 2, 2 == 1>();
    result[1] = a < b == b > (a);
    result[2] = a < b == a > b;
}
