//! buffer items:uint = 7 0 0 1 0x40003C00 0xFF80
//! buffer result zeros 7
//! expect result = 1 0 1 1 2 128 -1
//! expect items:uint = 0 0 1 0 0x40003C00 0xFF81

struct Item { bool flag; bool2 pair; half2 halves; uint8_t byte; int8_t signedByte; }

RWStructuredBuffer<Item> items;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain()
{
    let item = items[0];
    float read[] = {item.flag, item.pair.x, item.pair.y, item.halves.x, item.halves.y, item.byte, item.signedByte};
    for (int i = 0; i < 7; i++)
        result[i] = read[i];
    items[0].flag = !item.flag;
    items[0].pair = item.pair.yx;
    items[0].byte++;
}
