export interface Product {
  id: string;
  name: string;
  note: string;
  price: number;
  hue: number;
}

export const products: Product[] = [
  { id: "sencha", name: "Sencha", note: "Grassy and bright, 1 kg", price: 48, hue: 130 },
  { id: "assam", name: "Assam", note: "Malty, takes milk, 1 kg", price: 32, hue: 25 },
  { id: "espresso", name: "House espresso", note: "Cocoa and cherry, 3 kg", price: 64, hue: 350 },
  { id: "mint", name: "Peppermint", note: "No caffeine, 500 g", price: 18, hue: 175 },
];

export const money = (amount: number): string => `€${amount.toFixed(2)}`;
