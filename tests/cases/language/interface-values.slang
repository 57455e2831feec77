// Calls are dispatched on what a value holds, which `is` and `as` reveal.
//! buffer result zeros 11
import imports.output;

interface IAnimal
{
    associatedtype Food : IFood;
    static float legs();
    Food favourite();
    [mutating] void feed(float amount);
    This twin();
    float mass();
}
interface IFood { float energy(); }
struct Seed : IFood { float energy() { return 1; } }
struct Fish : IFood { float size; float energy() { return size * 10; } }
struct Hen : IAnimal
{
    typealias Food = Seed;
    float eaten;
    static float legs() { return 2; }
    Seed favourite() { return {}; }
    [mutating] void feed(float amount) { eaten += amount; }
    Hen twin() { return this; }
    float mass() { return eaten; }
}
struct Cat : IAnimal
{
    typealias Food = Fish;
    int meals;
    static float legs() { return 4; }
    Fish favourite() { return { meals }; }
    [mutating] void feed(float amount) { meals++; }
    Cat twin() { return { meals * 2 }; }
    float mass() { return meals * 100; }
}
IAnimal adopt(int kind)
{
    if (kind == 0) return Hen(1);
    return Cat(2);
}
float legsOf<T : IAnimal>(T animal) { return T.legs(); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    IAnimal pets[2] = { adopt(late(0)), adopt(late(1)) };
    for (int i = 0; i < 2; i++) pets[i].feed(5);
    put(pets[0].mass()); put(pets[1].twin().mass()); put(pets[0].legs()); put(legsOf(pets[1]));
    //! expect result = 6 600 2 4
    IFood food = pets[1].favourite();
    put(food.energy()); put(pets[0].favourite().energy());
    //! expect result = 30 1
    put(pets[0] is Hen); put(pets[0] is Cat); put((pets[0] as Cat).hasValue); put((pets[1] as Cat).value.meals);
    //! expect result = 1 0 0 3
}
