// `Optional`, `Conditional` and `Tuple`.
//! buffer result zeros 13
import imports.output;

Optional<float> rootOf(float x)
{
    if (x < 0) return none;
    return sqrt(x);
}
struct Vertex<let hasWeight : bool> { float at; Conditional<float, hasWeight> weight; }
float describe(float a, float b)
{
    if (let x = rootOf(a)) return x;
    else if (let y = rootOf(b)) return -y;
    else return 100;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(describe(late(4.0), 9)); put(describe(late(-4.0), 9)); put(describe(-4, late(-9.0)));
    //! expect result = 2 -3 100
    Optional<float> widened = Optional<int>(3);
    put(widened.value); put(rootOf(late(-1.0)) == none);
    //! expect result = 3 1
    Vertex<true> heavy = { 1, 2.0 };
    Vertex<false> light = { 1, 2.0 };
    put(heavy.weight.get().value); put(light.weight.get().hasValue); put(sizeof(Vertex<false>));
    //! expect result = 2 0 4
    var tuple = concat(makeTuple(1, 2.5), makeTuple(true));
    tuple._1 += tuple._0;
    put(tuple._1_0._0); put(countof(tuple)); put(makeTuple(1, 5) < makeTuple(2, 0)); put(makeTuple(1, 5) == makeTuple(1, 4));
    //! expect result = 3.5 3 1 0
}
