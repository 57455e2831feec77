// Packs of types and of values.
//! buffer result zeros 9
import imports.output;

float total<each T : IFloat>(expand each T values)
{
    float sum = 0;
    expand sum += (each values).toFloat();
    return sum;
}
Tuple<expand Optional<each T>> allPresent<each T>(expand each T values) { return makeTuple(expand Optional<each T>(each values)); }
float afterOne<each T : IFloat>(expand each T values) { return total(1.0, values); }
int product<let each N : int>()
{
    int value = 1;
    expand value *= each N;
    return value;
}
void clear<each T : IArithmetic>(inout expand each T values) { expand each values = (each T)(0); }
float ends<each T : IFloat>(expand each T values) where nonempty(T) { return __first(values).toFloat() - total(__trimFirst(values)); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(total()); put(total(1.0, 2.5h, 3.0l)); put(afterOne(2.0, 3.0));
    //! expect result = 0 6.5 6
    put(allPresent(4, 5.5)._1.value); put(total(expand each makeTuple(1.0, 2.0))); put(product<2, 3, 4>());
    //! expect result = 5.5 3 24
    float a = 1;
    int b = 2;
    clear(a, b);
    put(a + b); put(ends(10.0, 1.0, 2.0));
    //! expect result = 0 7
}
