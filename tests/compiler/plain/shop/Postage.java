package shop;

interface Postage { int FLAT = 4; }
